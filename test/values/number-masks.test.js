// Fuzzes the parser of number masks, and the reader and writer that it plans.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { JobError, orJobError } from '../../lib/columns/errors';
import { BadValue } from '../../lib/columns/row-errors';
import { valueReader, valueWriter } from '../../lib/values/convert/scalars';
import { compareDecimals, parseDecimal } from '../../lib/values/numbers/decimal';
import { column, convertAll, plan, read } from './columns';

const pick = fc.constantFrom;
const LIMITS = { seed: 13, numRuns: 3000, interruptAfterTimeLimit: 4000 };

const textOf = (alphabet, maxLength) => fc.string({ unit: pick(...alphabet), minLength: 1, maxLength, size: 'max' });
const options = fc.record({
  type: fc.constant('decimal'),
  format: fc.oneof(textOf("###000,.E;'%‰¤-+ x(", 9), textOf('##000,.', 7)),
  sign: pick(undefined, undefined, 'trailing', 'overpunch'),
  impliedDecimals: pick(undefined, undefined, undefined, 2),
  decimal: pick(undefined, undefined, ','),
});
const value = fc
  .tuple(pick('', '-'), fc.nat(1e7), pick('', '', '.5', '.25', '.001'))
  .map(([sign, whole, fraction]) => `${whole === 0 && !fraction ? '' : sign}${whole}${fraction}`);

function orBadValue(action) {
  try {
    return action();
  } catch (error) {
    if (error instanceof BadValue) return error;
    throw error;
  }
}

test('what a mask writes without loss, it reads back as the same number', () => {
  let readBack = 0;
  const property = fc.property(options, value, (options, value) => {
    const write = orJobError(() => valueWriter(column(options)));
    const text = write instanceof JobError ? undefined : orBadValue(() => write(value));
    // Java's masks can put digits, points and exponents among the plain text, where no reader can tell them apart.
    if (typeof text !== 'string' || /'[^']*[\d.,]/.test(options.format)) return;
    const again = read(text, options);
    expect(again, text).toBeTypeOf('string');
    expect(compareDecimals(parseDecimal(again), parseDecimal(value)), `${text} is read as ${again}`).toBe(0);
    readBack++;
  });
  fc.assert(property, LIMITS);
  expect(readBack).toBeGreaterThan(50);
});

test('under any mask, any text is a number or a bad row, in the kernel as in the general path', () => {
  const texts = fc.array(textOf('0011259,.-+E%{}AR x(', 8), { minLength: 4, maxLength: 4 });
  const property = fc.property(options, pick('integer', 'number', 'decimal'), texts, (options, type, texts) => {
    const planned = orJobError(() => plan({ ...options, type }));
    if (planned instanceof JobError) return;
    const expected = texts.map((text) => orBadValue(() => valueReader(planned.column)(text)));
    for (const result of expected) if (typeof result === 'string') expect(result).toMatch(/^-?\d+(\.\d+)?(e[+-]\d+)?$/);
    expect(convertAll(planned.converts, texts, type)).toEqual(
      expected.map((result) => (result instanceof BadValue ? { bad: result.message } : result)),
    );
  });
  fc.assert(property, { ...LIMITS, numRuns: 500 });
});
