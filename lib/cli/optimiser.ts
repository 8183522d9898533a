const LONG_RUN_BYTES = 16 << 20;

let isSettled = !process.versions.node.startsWith('20.');

/**
 * Node 20 optimises code that runs once a batch, and spends a tenth of a 1 GB run's CPU doing so. This leaves it the
 * code that runs once a row. It waits for a long run, since a changed flag voids all saved bytecode.
 */
export function restrainOptimiser(inputBytes: number): void {
  if (isSettled || inputBytes < LONG_RUN_BYTES) return;
  isSettled = true;
  process.getBuiltinModule('node:v8').setFlagsFromString('--interrupt-budget=2000000');
}
