// The vectors are the answers of DecimalFormat and SimpleDateFormat in OpenJDK 17.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { JobError } from '../../lib/columns/errors';
import { utcText } from '../../lib/values/dates/iso';
import { decimalText, parseDecimal, withoutTrailingZeros } from '../../lib/values/numbers/decimal';
import { read, rewrite } from './columns';

const REJECTED = { error: true };

function disagreements(file, answer) {
  const lines = readFileSync(new URL(`vectors/${file}.jsonl`, import.meta.url), 'utf8')
    .trim()
    .split('\n');
  expect(lines.length).toBeGreaterThan(500);
  return lines.flatMap((line) => {
    const { expect: expected = REJECTED, value, text, type = 'date', ...options } = JSON.parse(line);
    const actual = answer(value ?? text, type, options);
    return actual === expected ? [] : [{ line, actual }];
  });
}

function written(value, type, options) {
  try {
    return rewrite(value, { type }, options);
  } catch (error) {
    if (error instanceof JobError) return REJECTED;
    throw error;
  }
}

const parsedAs = (show) => (text, type, options) => {
  const value = read(text, { type, ...options });
  return value.bad ? REJECTED : show(value);
};

function plainNumber(text) {
  const value = parseDecimal(text);
  return decimalText({ ...value, fraction: withoutTrailingZeros(value.fraction) });
}

test.each([
  ['number-format', written],
  ['date-format', written],
  ['number-parse', parsedAs(plainNumber)],
  ['date-parse', parsedAs(utcText)],
])('every vector of %s gives what Java gives', (file, answer) => {
  expect(disagreements(file, answer)).toEqual([]);
});
