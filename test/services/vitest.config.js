import { defineConfig } from 'vitest/config';
import { common } from '../../vitest.config.js';

export default defineConfig({
  ...common,
  test: { ...common.test, include: ['test/services/*.test.js'], testTimeout: 600_000, hookTimeout: 300_000 },
});
