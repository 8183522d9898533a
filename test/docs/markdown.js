import { existsSync, readdirSync } from 'node:fs';

export const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  ...readdirSync('docs', { recursive: true }).map((name) => `docs/${name}`),
].filter((path) => path.endsWith('.md') && existsSync(path));

/** A block is a file if its fence has a title, as in ```js title="run.mjs". */
export const FENCED_BLOCK = /^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$/gms;

export const blocksOf = (text) =>
  Array.from(text.matchAll(FENCED_BLOCK), ([whole, language, title, body]) => ({ whole, language, title, body }));
