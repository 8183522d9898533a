import type { Column, FormatOptions } from '../../columns/column';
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

/** For a text that cannot be read, suggests options that would read it. */
export function numberHints(column: Column): (text: string) => string | undefined {
  const trySymbols = (symbols: FormatOptions) => ({
    setting: Object.entries(symbols)
      .map(([key, symbol]) => `${key}: ${symbol === "'" ? `"'"` : `'${symbol}'`}`)
      .join(' and '),
    parse: numberParser({ ...column, decimal: undefined, group: undefined, ...symbols }),
  });
  const tiers = [ONE_SYMBOL, BOTH_SYMBOLS].map((tier) => tier.map(trySymbols));
  const lenient = numberParser({ ...column, lenient: true });

  return (text) => {
    const found = tiers.map((tier) => tier.filter(({ parse }) => fits(parse, text))).find(({ length }) => length > 0);
    const settings = found?.slice(0, 2).map(({ setting }) => setting);
    if (settings) return `set ${settings.join(', or ')}`;
    return fits(lenient, text) ? 'give a format that fits, or set lenient: true to take the leading number' : undefined;
  };
}
