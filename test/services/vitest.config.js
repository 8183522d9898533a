import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.js';

export default defineConfig({
  ...base,
  test: { ...base.test, include: ['test/services/*.test.js'], exclude: [], testTimeout: 600_000, hookTimeout: 300_000 },
});
