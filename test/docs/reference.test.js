import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { referencePages } from '../../scripts/reference/pages.mjs';

const pages = await referencePages();

it.each(Object.keys(pages))('docs/%s is what the schemas give; npm run docs rewrites it', async (path) => {
  await expect(pages[path]).toMatchFileSnapshot(`../../docs/${path}`);
});

it('leaves no page of a step or key that is gone', () => {
  const found = ['reference', 'steps'].flatMap((folder) =>
    readdirSync(`docs/${folder}`).map((name) => `${folder}/${name}`),
  );
  expect(Object.keys(pages)).toEqual(expect.arrayContaining(found));
});

it('gives every option a meaning', () => {
  const rows = Object.values(pages).flatMap((text) => text.split('\n'));
  expect(rows.filter((row) => /^\| \[?`[\w$]+`.* \| .* \| .* \| {2}\|$/.test(row) && !row.includes('` | `'))).toEqual(
    [],
  );
});
