import type { FormatOptions } from '../../columns/column';
import { digitsEnd, NO_MATCH, type Parse, ParseFailure } from '../masks/parse';
import { type Decimal, fromDigits, MAX_DIGITS, MAX_EXPONENT } from './decimal';
import type { Affixes, NumberMask } from './mask';

/** Spreadsheets group with a no-break space where people type a plain one. */
const SPACES = [' ', '\u00a0', '\u202f'];

/** Finds the number that a text shows under a mask, before any `%` or implied decimals are applied. */
export function numberScanner(mask: NumberMask, { lenient, impliedDecimals }: FormatOptions): Parse<Decimal> {
  const plain = mask.source === undefined;
  const signs = [mask.positive, mask.negative, ...(plain ? [{ prefix: '+', suffix: '' }] : [])];
  const exponentForm = plain ? /[eE]([+-]?\d+)/y : /E(-?\d+)/y;
  const grouped = mask.groupSize > 0 || (plain && lenient && mask.group !== '' && mask.group !== mask.decimal);
  const groupSymbols = !grouped ? [] : SPACES.includes(mask.group) ? SPACES : [mask.group];

  return (text) => {
    const opened = longest(signs, 'prefix', text, 0);
    if (!opened[0]) return NO_MATCH;
    const { groups, end } = scanWhole(text, opened[0].prefix.length, groupSymbols, mask.decimal);
    const whole = groups.join('');
    let at = end;
    let fraction = '';
    if (text.startsWith(mask.decimal, at)) {
      at = digitsEnd(text, end + mask.decimal.length);
      fraction = text.slice(end + mask.decimal.length, at);
    }
    if (whole === '' && fraction === '') return NO_MATCH;
    exponentForm.lastIndex = at;
    const [power = '', exponent = 0] = exponentForm.exec(text) ?? [];
    at += power.length;
    const [sign] = longest(opened, 'suffix', text, at);
    if (!sign) return NO_MATCH;

    if (!lenient && !wellGrouped(groups, mask.groupSize)) return new ParseFailure('a group symbol is out of place');
    if (!lenient && at + sign.suffix.length < text.length) return new ParseFailure('text follows the number');
    if (impliedDecimals && at > end) {
      return new ParseFailure('with impliedDecimals it may hold only digits', 'remove impliedDecimals');
    }
    if (whole.length + fraction.length > MAX_DIGITS || Math.abs(Number(exponent)) > MAX_EXPONENT) {
      const limits = `${MAX_DIGITS} digits and an exponent of ${MAX_EXPONENT}`;
      return new ParseFailure(`it is past the limit of ${limits}`, 'keep the column a string');
    }
    return fromDigits(sign === mask.negative, whole + fraction, whole.length + Number(exponent));
  };
}

/** The signs with the longest prefix, or suffix, that stands at `at`. */
function longest(signs: readonly Affixes[], side: keyof Affixes, text: string, at: number): Affixes[] {
  const present = signs.filter((sign) => text.startsWith(sign[side], at));
  return present.filter((sign) => present.every((other) => other[side].length <= sign[side].length));
}

/** The runs of digits between group symbols. Symbols that lead to no further digit or point are left unread. */
function scanWhole(text: string, from: number, groupSymbols: readonly string[], decimal: string) {
  let end = digitsEnd(text, from);
  const groups = [text.slice(from, end)];
  let taken = 1;
  for (let at = end; groups.length <= MAX_DIGITS + 1; ) {
    const symbol = groupSymbols.find((candidate) => text.startsWith(candidate, at));
    if (!symbol) break;
    const start = at + symbol.length;
    at = digitsEnd(text, start);
    groups.push(text.slice(start, at));
    const next = at + decimal.length;
    if (at > start || (text.startsWith(decimal, at) && digitsEnd(text, next) > next)) {
      end = at;
      taken = groups.length;
    }
  }
  return { groups: groups.slice(0, taken), end };
}

function wellGrouped(groups: readonly string[], size: number): boolean {
  return (
    groups.length === 1 ||
    groups.every(({ length }, index) => (index > 0 ? length === size : length > 0 && length <= size))
  );
}
