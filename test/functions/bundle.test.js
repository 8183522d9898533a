import { execFile } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

test('the handlers, with the SDK and all that they load on demand, stay under 2 MB', () => {
  const sizes = readdirSync('dist/functions', { recursive: true }).map(
    (name) => statSync(`dist/functions/${name}`).size,
  );
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(2_000_000);
});

test("npm start's demo prints the example's parts and its manifest", async () => {
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ['scripts/demo.mjs']);
  expect(stderr).toBe('');
  expect(stdout).toContain('24 rows read, 24 written in 3 parts');
  expect(stdout).toContain('004102,2026-03-09 08:17,Jürgen Weiß,Dresden,"Monitor, 27""",2,498.00');
  expect(stdout.match(/order_id,ordered_at,customer,city,product,quantity,amount/g)).toHaveLength(6);
  expect(stdout).toContain('"status": "succeeded"');
});
