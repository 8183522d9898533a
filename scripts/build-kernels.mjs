// Compiles the AssemblyScript kernels to lib/kernels/build, with their TypeScript declarations.
import asc from 'assemblyscript/asc';

export async function buildKernels() {
  const { error, stderr } = await asc.main([
    'lib/kernels/assembly/index.ts',
    ...['--outFile', 'lib/kernels/build/kernels.wasm'],
    ...['--bindings', 'esm'],
    ...['--runtime', 'stub'],
    ...['--enable', 'simd'],
    ...['--use', 'abort='],
    // Addresses then stay positive as 32-bit integers.
    ...['--maximumMemory', '32767'],
    // Keeps function names, for profiles.
    '--debug',
    '--noAssert',
    '-O3',
  ]);
  if (error) throw new Error(`The kernels do not compile:\n${stderr}`);
}
