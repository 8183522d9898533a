import { readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';

// What esbuild's binary loader does in the build.
const wasmAsBytes = {
  name: 'wasm-as-bytes',
  enforce: 'pre',
  load: (id) =>
    id.endsWith('.wasm') ? `export default Buffer.from('${readFileSync(id, 'base64')}', 'base64');` : undefined,
};

export default defineConfig({
  plugins: [wasmAsBytes],
  test: {
    include: ['test/**/*.test.js'],
    setupFiles: ['test/support/s3-setup.js'],
    exclude: ['test/services/**'],
    // By default a missing snapshot is written, and its test passes.
    update: 'none',
    maxWorkers: '100%',
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
