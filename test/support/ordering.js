// Random values of every type, and a plain model of their order.
import fc from 'fast-check';

export { TYPES } from '../../lib/columns/column';

const LETTERS = ['a', 'A', 'b', '_', '\0', ',', '"', 'é', 'É', '\uffff', '😀', 'a long shared beginning '];
const decimalText = (digits, scale) => {
  const text = String(digits < 0 ? -digits : digits).padStart(scale + 1, '0');
  return (digits < 0 ? '-' : '') + (scale ? `${text.slice(0, -scale)}.${text.slice(-scale)}` : text);
};
const few = fc.integer({ min: -2, max: 11 });

const VALUES = {
  string: fc.array(fc.constantFrom(...LETTERS), { minLength: 1, maxLength: 3 }).map((letters) => letters.join('')),
  integer: fc.oneof(few, fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n })).map(String),
  number: fc.oneof(few, fc.double()).map((number) => (Object.is(number, -0) ? '-0' : String(number))),
  decimal: fc
    .tuple(fc.oneof(few, fc.constantFrom(100, -100), fc.bigInt()), fc.oneof(fc.nat(2), fc.nat(150)))
    .map(([digits, scale]) => decimalText(digits, scale)),
  boolean: fc.constantFrom('true', 'false'),
  date: fc.oneof(few.map(BigInt), fc.bigInt({ min: -6n * 10n ** 16n, max: 2n * 10n ** 17n })),
};

/** Canonical values of a type, or null, with many repeats. */
export const valuesOf = (type) => fc.option(VALUES[type], { freq: 8 });

const sign = (a, b) => (a < b ? -1 : a > b ? 1 : 0);

function scaled(decimal) {
  const [whole, fraction = ''] = decimal.split('.');
  return BigInt(whole + fraction.padEnd(200, '0'));
}

function compareValues(a, b, { type, ignoreCase }) {
  if (a === null || b === null) return sign(a !== null, b !== null);
  if (type === 'date') return sign(a, b);
  if (type === 'number') return a === 'NaN' || b === 'NaN' ? sign(a === 'NaN', b === 'NaN') : sign(+a, +b);
  if (type === 'integer' || type === 'decimal') return sign(scaled(a), scaled(b));
  const bytes = (text) => Buffer.from(ignoreCase ? text.toLowerCase() : text);
  return Buffer.compare(bytes(a), bytes(b));
}

/** Compares rows, which are lists of values, by parts with `index`, `type`, `descending` and `ignoreCase`. */
export const compareRows = (parts) => (a, b) => {
  for (const part of parts) {
    const order = compareValues(a[part.index], b[part.index], part);
    if (order !== 0) return part.descending ? -order : order;
  }
  return 0;
};
