import { expect, onTestFinished, test } from 'vitest';
import { catenaIn } from '../support/command.js';
import { scratch } from '../support/scratch.js';
import { startCommand } from './browser.js';
import { callerOf } from './open-editor.js';

const JOB = 'name: people\ninputs: { people: { path: in.csv } }\noutput: { path: out }\n';

async function edit(files, ...flags) {
  const { url, stop } = await startCommand(scratch(files), 'job.yaml', ...flags);
  onTestFinished(stop);
  return callerOf(url);
}

test("--input gives the rows, in place of the job's own path", async () => {
  const { preview } = await edit({ 'job.yaml': JOB, 'sample.csv': 'name\nAda\n' }, '--input', 'people=sample.csv');
  expect((await preview(JOB)).preview.table.rows).toMatchObject([{ cells: ['Ada'] }]);
  const { problems } = await preview(JOB.replace('{ people', '{ staff'));
  expect(problems).toMatchObject([{ line: 2, message: expect.stringMatching(/^--input: .* no input "people"/) }]);
});

test('a file with a typo in its YAML opens', async () => {
  const text = `${JOB}steps: "open\n`;
  const { call } = await edit({ 'job.yaml': text });
  expect(await (await call('GET', 'job')).json()).toMatchObject({ text });
});

test.each([
  [['none.yaml'], /none\.yaml/],
  [['large.csv'], /is it a data file/],
  [['job.yaml', '--input', 'staff=in.csv'], /no input "staff"/],
])('%j is refused before a page is served', (args, message) => {
  const folder = scratch({ 'job.yaml': JOB, 'large.csv': 'a,b\n'.repeat(300_000) });
  expect(catenaIn(folder, 'edit', ...args)).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});
