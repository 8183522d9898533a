// Random files and jobs, dense in all that can lie on a shard's edge.
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';

const maybe = (arbitrary) => fc.oneof(fc.constant(undefined), arbitrary);
const sometimes = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 3 });
const upTo = (max, min = 1) => fc.integer({ min, max });

// Some quoted lines look just like rows, to mislead a shard's guess.
const NOTES = [
  'plain',
  '',
  'é€😀',
  '27" screen',
  '"a ""b"""',
  '"x\ny"',
  '"x\r\n\r\ny"',
  '"\n1,a,2,b\n1,a,2,b\n"',
  '"😀\r"',
  '",\n,,,"',
  '"x\n# no comment"',
  '"1,a,2\n1,a,2,b\n1,a"',
  'NULL',
];
const BAD_LINES = ['short,row', 'k0,x,oops,z', 'k0,"a"b,1,z'];

/** Input keys, each with the lines that it is for, and the footer that it passes over. */
const DIALECTS = [
  { keys: { comment: '#' }, lines: ['# a,"b', '#,1,2,3'], footer: ['# end'] },
  { keys: { skipLastLines: 2 }, footer: ['Total,,0.00,', '', '"Page 1'] },
  { keys: { shortRows: 'pad' }, rows: ['k0,short'] },
  { keys: { trailingSeparator: true }, rows: ['k0,long,0.00,a,'] },
  { keys: { multiline: true } },
  { keys: { multiline: false }, rows: ['k0,"open,0.00,a'] },
  { keys: { escape: '\\', escapeUnquoted: true }, rows: ['k0,a\\,b\\\nk0\\,c,0.00,a'] },
  { keys: { nullIf: 'NULL' } },
  { keys: {}, rows: ['Total,,0.00,a'], footer: ['Total,,0.00,'] },
];

const row = fc.record({
  step: fc.constantFrom(0, 0, 0, 1),
  note: fc.constantFrom(...NOTES),
  cents: upTo(9999, -999),
  tag: fc.constantFrom('a', 'b', 'c'),
});

const file = fc.record({
  rows: fc.array(row, { maxLength: 25, size: 'max' }),
  oddLines: fc.array(fc.tuple(fc.nat(24), fc.constantFrom('', ',,,', ...BAD_LINES)), { maxLength: 3 }),
  newline: fc.constantFrom('\n', '\r\n', '\r'),
  tail: fc.nat(3),
  compressed: fc.constantFrom(false, false, false, true),
});

const STEPS = [
  { filter: { field: 'tag', notEquals: 'b' } },
  { filter: { field: 'key', in: ['k101', 'k104'] } },
  {
    addFields: [
      { name: 'line', from: 'sourceLine' },
      { name: 'file', from: 'sourceName' },
    ],
  },
  { addFields: [{ name: 'number', from: 'rowNumber' }] },
  { concatFields: { target: 'cut', fields: [{ name: 'key', length: 2 }] } },
  {
    concatFields: {
      target: 'framed',
      fields: ['key', 'tag'],
      header: true,
      footer: true,
      splitEvery: 3,
      endingLine: 'END',
    },
  },
];
const BY_POSITION = [
  { addFields: [{ name: 'place', from: 'rowNumber' }] },
  { filter: { field: 'place', greaterThan: '2' } },
  { addFields: [{ name: 'rank', from: 'rowNumber' }] },
];

const grouping = fc
  .record({
    mode: fc.constantFrom('final', 'running'),
    orderBy: maybe(fc.constant(['amount'])),
    distinct: fc.boolean(),
  })
  .map(({ distinct, ...options }) => ({
    concatRows: {
      by: ['key'],
      sorted: true,
      fields: [{ name: 'note', distinct }],
      first: ['tag', 'amount'],
      count: 'rows',
      ...options,
    },
  }));

const steps = fc
  .record({
    picked: fc.shuffledSubarray(STEPS, { maxLength: 3 }),
    group: maybe(grouping),
    at: fc.nat(3),
    chained: fc.constantFrom(false, false, true),
  })
  .map(({ picked, group, at, chained }) => {
    // A header row's null key would only ever go backwards.
    const firstFramed = picked.findIndex((step) => step.concatFields?.header);
    const before = Math.min(at, firstFramed < 0 ? at : firstFramed);
    return [
      ...picked.slice(0, before),
      ...(group ? [group] : []),
      ...picked.slice(before),
      ...(chained ? BY_POSITION : []),
    ];
  });

const output = fc.record({
  splitEvery: sometimes(upTo(12)),
  maxBytes: maybe(upTo(900, 150)),
  keepTogether: maybe(fc.constantFrom(['tag'], ['key'])),
  footer: fc.boolean(),
  leader: maybe(fc.constant('H{part}')),
  trailer: maybe(fc.constant('T{rows} {lines} {sum(amount)}')),
  endingLine: maybe(fc.constant('the end')),
  whenEmpty: fc.constantFrom('part', 'none'),
  encoding: fc.constantFrom('utf-8', 'utf-8', 'utf-16'),
  compression: fc.constantFrom('none', 'none', 'gzip'),
});

const amountOf = (cents) => (cents / 100).toFixed(2);

function textOf({ rows, oddLines, newline, tail }, keys, { framed, dirty, dialect = {} }) {
  const lines = rows.map(({ step, note, cents, tag }) => {
    keys.last += step;
    return `k${keys.last},${note},${amountOf(cents)},${tag}`;
  });
  const odd = oddLines.filter(([, line]) => dirty || !BAD_LINES.includes(line));
  for (const [at, line] of odd) lines.splice(at, 0, line);
  const extra = [...(dialect.lines ?? []), ...(tail > 1 ? (dialect.rows ?? []) : [])];
  lines.splice(lines.length >> 1, 0, ...extra);
  const count =
    rows.length +
    extra.length -
    (dialect.lines?.length ?? 0) +
    odd.filter(([, line]) => BAD_LINES.includes(line)).length;
  const total = amountOf(rows.reduce((sum, { cents }) => sum + cents, 0));
  const body = ['key,note,amount,tag', ...lines];
  const framedBody = framed ? ['HDR north', ...body, `TRL ${count} ${total}`] : body;
  return `\ufeff${[...framedBody, ...(dialect.footer ?? [])].join(newline)}${newline.repeat(tail)}`;
}

const FRAMED = {
  leader: { match: '^HDR (\\w+)', fields: { region: 1 } },
  trailer: { match: '^TRL (\\d+) (\\S+)$', count: 1, sums: { amount: 2 } },
};

export const randomCase = fc
  .record({
    files: fc.array(file, { minLength: 1, maxLength: 3 }),
    steps,
    ownSteps: fc.nat(6).map((count) => Math.max(0, count - 3)),
    output,
    framed: fc.boolean(),
    dialect: maybe(fc.constantFrom(...DIALECTS)),
    dirty: fc.constantFrom(false, false, true),
    maxRejects: fc.constantFrom(undefined, 1, 100, 100),
  })
  .map(({ files, steps, ownSteps, output, maxRejects, ...shape }) => {
    const keys = { last: 100 };
    const contents = files.map((file, index) => {
      const text = textOf(file, keys, shape);
      return file.compressed ? [`${index}.csv.gz`, gzipSync(text)] : [`${index}.csv`, text];
    });
    return {
      files: Object.fromEntries(contents),
      input: {
        fields: [{ name: 'amount', type: 'decimal' }],
        steps: steps.slice(0, ownSteps),
        ...shape.dialect?.keys,
        ...(shape.framed && FRAMED),
      },
      steps: steps.slice(ownSteps),
      output,
      job: maxRejects === undefined ? {} : { onError: 'reject', maxRejects },
    };
  });
