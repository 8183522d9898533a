import { spawn } from 'node:child_process';
import { once } from 'node:events';

/** Runs vitest on the given Node. A failure becomes this process's exit code. */
export async function runVitest(args, { node = process.execPath, env = {} } = {}) {
  const child = spawn(node, ['node_modules/vitest/vitest.mjs', 'run', ...args], {
    stdio: 'inherit',
    env: { ...process.env, ...env },
  });
  const [code] = await once(child, 'exit');
  if (code !== 0) process.exitCode = 1;
}

export const SERVICE_SUITES = ['--config', 'test/services/vitest.config.js'];
