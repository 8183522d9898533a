import fc from 'fast-check';
import { expect, test } from 'vitest';
import { JobError } from '../../lib/columns/errors';
import { planWidening } from '../../lib/values/convert/conversion';
import { bad, column, convertAll, plan, read, rewrite } from './columns';

test.each([
  ['integer', '9007199254740992', 'number', '9007199254740992'],
  ['number', '0.1', 'decimal', '0.1'],
  ['number', '1e21', 'decimal', '1000000000000000000000'],
  ['number', '4611686018427387904', 'integer', '4611686018427387904'],
  ['decimal', '-0.4', 'integer', '0'],
  ['decimal', '12.50', 'number', '12.5'],
  ['number', '0.5', 'boolean', 'true'],
  ['decimal', '0.00', 'boolean', 'false'],
  ['boolean', ' YES', 'integer', '1'],
  ['date', '1969-12-31T23:59:59Z', 'integer', '-1000'],
  ['integer', '86400000', 'date', '1970-01-02'],
])('the %s %j as a %s is %j', (from, text, to, expected) => {
  expect(rewrite(text, { type: from }, { type: to })).toBe(expected);
});

test.each([
  ['integer', '9007199254740993', 'number', 'cannot hold'],
  ['decimal', '9223372036854775807.5', 'integer', '64 bits'],
  ['decimal', '0.0005', 'date', 'below a microsecond'],
  ['integer', '9000000000000000', 'date', 'too far'],
  ['boolean', 'maybe', 'integer', 'trueIf'],
])('the %s %j as a %s is a bad row', (from, text, to, cause) => {
  expect(read(text, { type: from }, { type: to })).toEqual(bad(text, cause));
});

test('a bad row leaves the rows around it alone', () => {
  const { converts } = plan({ type: 'integer' });
  expect(convertAll(converts, ['1', 'x', null, '+2', '03'], 'integer')).toEqual(['1', bad('"x"'), null, '2', '3']);
});

test('a mask stays only on a type that it suits', () => {
  const masked = { type: 'integer', format: '000' };
  expect(plan(masked, { type: 'decimal' }).column.format).toEqual(['000']);
  expect(plan(masked, { type: 'date' }).column).toEqual({ name: 'v', type: 'date' });
  expect(plan(masked, { type: 'string', format: '0.0' }).column).toEqual({ name: 'v', type: 'string' });
});

test('only format options travel with the column', () => {
  const entry = { name: 'other', rename: 'next', type: 'integer', length: 3, format: undefined };
  expect(plan(entry).column).toStrictEqual({ name: 'v', type: 'integer', length: 3 });
});

test("widening to a string writes under the column's own mask", () => {
  const convert = planWidening(column({ type: 'integer', format: '000' }), column({ type: 'string' }));
  expect(convertAll([convert], ['7'], 'string')).toEqual(['007']);
});

test.each([
  [[{ format: '0.00' }], 'format: "v" is a string'],
  [[{ type: 'boolean', format: 'Y' }], 'format: "v" is a boolean'],
  [[{ type: 'boolean' }, { type: 'date' }], 'type: a boolean cannot become a date'],
  [[{ type: 'date', format: 'YYYY-MM-dd' }], '"yyyy-MM-dd"'],
  [[{ type: 'date', format: 'yyyy-MM-ddTHH' }], "quote it, as 'T'"],
  [[{ type: 'date' }, { format: '0.00' }], 'not a date mask'],
  [[{ type: 'integer' }, { format: 'yyyy' }], 'not a number mask'],
  [[{ type: 'decimal', format: '#.##0,00' }], 'format: the mask "#.##0,00"'],
  [[{ type: 'decimal', format: '#,##0', decimal: ',', group: ',' }], 'group: "," is the decimal symbol too'],
  [[{ type: 'decimal', format: '0E0', impliedDecimals: 2 }], 'impliedDecimals'],
])('%j is refused', (entries, message) => {
  expect(() => plan(...entries)).toThrow(JobError);
  expect(() => plan(...entries)).toThrow(message);
});

test.each([
  ['decimal', "##00,.E;'%‰¤- x😀", '-1234.5'],
  ['number', "##00,.E;'%‰¤- x😀", '1e-300'],
  ['date', "GyyYMMLwWDddFEuaHkKhmsSzZX'' -:1T😀", '2024-03-09T14:05:06.007Z'],
])('any %s mask is refused as a job error, or gives a value or a bad row', (type, alphabet, value) => {
  const masks = fc.string({ unit: fc.constantFrom(...alphabet), minLength: 1, maxLength: 10 });
  const outcomes = new Set();
  const tryMask = (format, lenient, noise) => {
    try {
      const text = rewrite(value, { type }, { format });
      expect(text).not.toMatch(/NaN|undefined/);
      for (const input of [text, noise])
        outcomes.add(rewrite(input, { type, format, lenient })?.bad ? 'bad row' : 'value');
    } catch (error) {
      if (!(error instanceof JobError)) throw error;
      outcomes.add('refused');
    }
  };
  fc.assert(fc.property(masks, fc.boolean(), fc.string({ unit: 'grapheme' }), tryMask), { seed: 3, numRuns: 500 });
  expect([...outcomes].sort()).toEqual(['bad row', 'refused', 'value']);
});
