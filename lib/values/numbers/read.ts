import { type Column, type FormatOptions, SIGNS } from '../../columns/column';
import { JobError, orJobError } from '../../columns/errors';
import { firstFit, fits, type Parse, ParseFailure } from '../masks/parse';
import { allZeros, type Decimal, decimalText, doubleText, shift, toDouble, withoutTrailingZeros } from './decimal';
import { type NumberMask, numberMasks } from './mask';
import { numberScanner } from './scan';

/** Text to a number's canonical text. */
export function numberParser(column: Column): Parse<string> {
  return firstFit(
    numberMasks(column).map((mask) => {
      const scan = numberScanner(mask, column);
      return (text) => {
        const shown = scan(text);
        return shown instanceof ParseFailure ? shown : typedValue(shown, mask, column);
      };
    }),
  );
}

function typedValue(shown: Decimal, { scale }: NumberMask, { type, lenient, impliedDecimals = 0 }: Column) {
  const number = shift(shown, -impliedDecimals);
  // Java divides the double, so that 7.4% is a hair over 0.074.
  if (type === 'number') return asDouble(number, 10 ** scale);
  const value = shift(number, -scale);
  if (type === 'decimal') {
    const fraction = withoutTrailingZeros(value.fraction).padEnd(number.fraction.length, '0');
    return decimalText({ ...value, fraction });
  }
  if (!lenient && !allZeros(value.fraction)) return new ParseFailure('it has a fraction', 'set type: decimal');
  return asInteger(value);
}

/** The whole part, if 64 bits hold it. */
export function asInteger(value: Decimal): string | ParseFailure {
  const text = decimalText({ ...value, fraction: '' });
  const held = value.whole.length < 19 || BigInt.asIntN(64, BigInt(text)) === BigInt(text);
  return held ? text : new ParseFailure('it does not fit in 64 bits', 'set type: decimal');
}

export function asDouble(value: Decimal, divisor = 1): string | ParseFailure {
  const double = toDouble(value) / divisor;
  const vanished = double === 0 && !allZeros(value.whole + value.fraction);
  if (vanished || !Number.isFinite(double))
    return new ParseFailure('it is outside the range of a double', 'set type: decimal');
  return doubleText(double);
}

const ONE_SYMBOL = [{ decimal: ',' }, { decimal: '.' }, { group: ',' }, { group: ' ' }, { group: "'" }];
const BOTH_SYMBOLS = [
  { decimal: ',', group: '.' },
  { decimal: ',', group: ' ' },
];

/** For a text that cannot be read, suggests options that would read all of it. */
export function numberHints(column: Column): (text: string) => string | undefined {
  const trial = (options: FormatOptions) => {
    const symbols = options.decimal || options.group ? { decimal: undefined, group: undefined } : {};
    const parse = orJobError(() => numberParser({ ...column, lenient: false, ...symbols, ...options }));
    return parse instanceof JobError ? [] : { options, parse };
  };
  const signs = SIGNS.map((sign) => ({ sign }));
  const signedSymbols = [ONE_SYMBOL, BOTH_SYMBOLS].map((tier) =>
    tier.flatMap((symbols) => signs.map((sign) => ({ ...symbols, ...sign }))),
  );
  const tiers = [ONE_SYMBOL, BOTH_SYMBOLS, signs, ...signedSymbols].map((tier) => tier.flatMap(trial));

  return (text) => {
    const found = tiers.map((tier) => tier.filter(({ parse }) => fits(parse, text))).find(({ length }) => length > 0);
    if (!found) return undefined;
    const hint = `set ${found
      .slice(0, 2)
      .map(({ options }) => describeOptions(options))
      .join(', or ')}`;
    // The K of 5K may as well mean thousands.
    return found[0]?.options.sign === 'overpunch' ? `if it ends in a mainframe's signed digit, ${hint}` : hint;
  };
}

const describeOptions = (options: FormatOptions): string =>
  Object.entries(options)
    .map(([key, value]) => `${key}: ${key === 'sign' ? value : value === "'" ? `"'"` : `'${value}'`}`)
    .join(' and ');
