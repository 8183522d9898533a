// The built command and its page, in Chromium.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseCsv } from 'csv-parse/sync';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { launchChromium, startCommand } from '../editor/browser.js';
import { catenaIn } from '../support/command.js';
import { scratch } from '../support/scratch.js';

const JOB = `# People, for the warehouse
name: people
params: { code: 007, size: 3 }   # as typed
inputs:
  people:
    path: in.csv
    fields: [{ name: age, type: integer }]
output:
  path: out
`;
const MARKUP = '<img src=x onerror=alert(1)>';
const CSV = `id,first,last,age\n01,Ada,Lovelace,36\n02,,Hopper,85\n03,${MARKUP},Turing,41\n04,Jo,"O""Neil",7\n05,Al,Kay,9\n`;

let browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

async function edit(job = JOB, csv = CSV) {
  const folder = scratch({ 'job.yaml': job, 'in.csv': csv });
  const { url, stop } = await startCommand(folder, 'job.yaml');
  const page = await browser.newPage({ viewport: { width: 1400, height: 1000 } });
  page.setDefaultTimeout(20_000);
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on('request', (request) => request.url().startsWith(url) || faults.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect({ exitCode: await stop(), faults }).toEqual({ exitCode: 0, faults: [] });
  });
  await page.goto(url);

  const button = (name) => page.getByRole('button', { name, exact: true });
  const settled = () => page.locator('.preview[aria-busy="false"]').waitFor();
  return {
    folder,
    page,
    button,
    settled,
    box: (name) => page.getByLabel(name, { exact: true }),
    onDisk: () => readFileSync(join(folder, 'job.yaml'), 'utf8'),
    yaml: () => page.getByLabel('YAML').inputValue(),
    async click(...names) {
      for (const name of names) await button(name).click();
    },
    async table() {
      await settled();
      const rows = await page.locator('tr.row').all();
      const cells = await Promise.all(rows.map((row) => row.locator('td').allTextContents()));
      return [await page.locator('thead .name').allTextContents(), ...cells];
    },
  };
}

test('a merge, a mapping and a split built by clicking give the rows that the preview showed', async () => {
  const { folder, page, button, box, click, table, settled, onDisk } = await edit();
  await click('Add a step', 'mergeColumns', 'first', 'last', 'Comma and space');
  expect(await button('age').isDisabled()).toBe(true);
  await button('Move last').dragTo(button('Move first'));
  await box('target').fill('full name');
  expect((await table())[1]).toEqual(['01', 'Ada', 'Lovelace', '36', 'Lovelace, Ada']);
  expect(onDisk()).toBe(JOB);

  await click('Add a step', 'selectValues');
  await button('Get fields').first().click();
  await click('Remove first', 'Remove last');
  await box('rename id').pressSequentially('person id');
  await button('Move full name').press('ArrowUp');
  await page.keyboard.press('ArrowUp');
  const [header, ...rows] = await table();
  expect(header).toEqual(['full name', 'person id', 'age']);
  expect(rows.map(([name]) => name)).toEqual(['Lovelace, Ada', 'Hopper', `Turing, ${MARKUP}`, 'O"Neil, Jo', 'Kay, Al']);

  await click('output out', 'Set footer', 'Set splitEvery');
  await page.keyboard.type('2');
  await settled();
  const firstPart = await page.locator('.part samp').allTextContents();
  await click('Save');
  await page.getByText('Saved', { exact: true }).waitFor();
  expect(onDisk().replace(/^steps:\n( .*\n)+/m, '')).toBe(`${JOB}  footer: true\n  splitEvery: 2\n`);

  const { parts } = JSON.parse(catenaIn(folder, 'run', 'job.yaml', '--json').stdout);
  const texts = parts.map(({ path }) => readFileSync(path, 'utf8'));
  expect(texts[0]).toBe(`${firstPart.join('\n')}\n`);
  expect(texts.map((text) => parseCsv(text))).toEqual(
    [0, 2, 4].map((at) => [header, ...rows.slice(at, at + 2), header]),
  );
});

test('forms from the schema edit nested conditions, maps and entries, and leave parameters alone', async () => {
  const { page, box, click, table, yaml } = await edit(`${JOB}  splitEvery: \${size}\n`.replaceAll('\n', '\r\n'));
  await click('output out');
  expect(await box('splitEvery').inputValue()).toBe('${size}');
  await click('Set fields', 'Get fields', 'Minimal width', 'Options of age');
  await page.locator('[data-key=fields]').getByLabel('Set format').click();
  await page.keyboard.type('0.00');
  await click('Add a step', 'filter', 'Set any', 'Add to any');
  await page.locator('[data-key=any]').getByLabel('Set field').click();
  await page.keyboard.type('age');
  await page.locator('[data-key=any]').getByLabel('Set lessThan').click();
  await page.keyboard.type('10');
  await click('Add a step', 'replace', 'Add to replace');
  await page.keyboard.type('first');
  await click('Set map', 'Add to map');
  await box('Name of name1').fill('Jo');
  await page.keyboard.press('Tab');
  await page.keyboard.type('Joan');

  expect((await table()).map((row) => row[1])).toEqual(['first', 'Joan', 'Al']);
  const fields = ['id', 'first', 'last', { name: 'age', format: '0.00' }];
  expect(parse(await yaml()).output).toEqual({ path: 'out', splitEvery: '${size}', fields, minimalWidth: true });
});

test("a target's header maps the columns, and one with no source is asked for", async () => {
  const { page, box, click, table, settled } = await edit();
  await click('Add a step', 'selectValues', 'id');
  await box('Target header').fill('LAST;Years;id');
  await click('Match');
  await settled();
  expect(await page.locator('.mapping .problem').allTextContents()).toEqual(['must not be empty']);
  await box('select 2').fill('age');
  expect((await table()).slice(0, 2)).toEqual([
    ['LAST', 'Years', 'id'],
    ['Lovelace', '36', '01'],
  ]);
});

test('typed YAML shows in the form, a problem at its option, and a bad row with its reason', async () => {
  const { page, box, click, settled } = await edit(JOB, CSV.replace('85', 'old'));
  await box('YAML').fill(`${JOB}steps:\n  - sort: { by: [frist] }\n`);
  await click('sort');
  await settled();
  expect(await box('by 1').inputValue()).toBe('frist');
  expect(await page.locator('[data-key=by] .problem').textContent()).toMatch(/"first"/);
  expect(await page.locator('tbody tr').nth(1).textContent()).toMatch(/^3age: .*"old"/);
});

test('a step moves and leaves by keyboard, and Undo brings it back', async () => {
  const steps = ['  # Oldest first\n  - sort: { by: [age] }\n', '  - filter: { field: id, notEquals: 007 }\n'];
  const { page, button, yaml } = await edit(`${JOB}steps:\n${steps.join('')}`);
  await button('Move sort').press('ArrowDown');
  const swapped = `${JOB}steps:\n${steps[1]}${steps[0]}`;
  expect(await yaml()).toBe(swapped);
  await button('filter').press('Enter');
  await button('Remove step').press('Enter');
  expect(await yaml()).toBe(`${JOB}steps:\n${steps[0]}`);
  await page.keyboard.press('Control+z');
  expect(await yaml()).toBe(swapped);
});

test('a late answer does not replace a newer one', async () => {
  const { page, box, click, table, settled } = await edit();
  await click('output out');
  await settled();
  const holding = new Promise((hold) => page.route('**/preview', hold, { times: 1 }));
  await box('YAML').fill(`${JOB}steps: [{ selectValues: { select: [id] } }]\n`);
  const held = await holding;
  await box('YAML').fill(`${JOB}steps: [{ selectValues: { select: [last] } }]\n`);
  await settled();
  await held.fulfill({ json: { problems: [], failure: 'late' } });
  await page.getByRole('button', { name: /^Rows/ }).click();
  expect((await table())[0]).toEqual(['last']);
});

test('unsaved changes hold the page, and a change on disk is offered for reloading', async () => {
  const { folder, page, click, onDisk, yaml } = await edit();
  await click('output out', 'Set footer');
  const asked = page.waitForEvent('dialog');
  await page.evaluate(() => void setTimeout(() => location.reload()));
  expect((await asked).type()).toBe('beforeunload');
  await (await asked).dismiss();

  const theirs = `${JOB}# theirs\n`;
  writeFileSync(join(folder, 'job.yaml'), theirs);
  await page.keyboard.press('Control+s');
  await click('Reload');
  await expect.poll(yaml).toBe(theirs);
  expect(onDisk()).toBe(theirs);
  await click('Undo');
  expect(await yaml()).toBe(`${JOB}  footer: true\n`);
});

test("a field's summary puts its symbols in quotes", async () => {
  const { page } = await edit(JOB.replace('integer', 'decimal, decimal: ","'));
  expect(await page.getByText(/^type decimal/).textContent()).toBe('type decimal, decimal ","');
});

test('a file that is no YAML opens, and is mended on the page', async () => {
  const { page, box, table, settled } = await edit(JOB.replace('in.csv', '"in.csv'));
  await settled();
  await page
    .getByText(/a quote is never closed/)
    .first()
    .waitFor();
  await box('YAML').fill(JOB);
  expect((await table())[0]).toEqual(['id', 'first', 'last', 'age']);
});

test('a new job opens at its rows, where characters that hide or turn text around are spelled out', async () => {
  const { table } = await edit(JOB, 'na\u200bme,age\n\u202eabc\u001b[31m,1\n');
  expect(await table()).toEqual([
    ['na\\u200bme', 'age'],
    ['\\u202eabc\\u001b[31m', '1'],
  ]);
});
