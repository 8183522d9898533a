import type { FormatOptions } from '../../columns/column';
import { digitsEnd, NO_MATCH, type Parse, ParseFailure } from '../masks/parse';
import { type Decimal, fromDigits, MAX_DIGITS, MAX_EXPONENT } from './decimal';
import type { Affixes, NumberMask } from './mask';
import { unpunch } from './overpunch';

/** Spreadsheets group with a no-break space where people type a plain one. */
const SPACES = [' ', '\u00a0', '\u202f'];

/** Nothing says what a point in an integer means: `25.000` may be 25 or 25,000. */
export const doubtsPoint = ({ type, format, lenient, decimal, group }: FormatOptions): boolean =>
  type === 'integer' && !format && !lenient && decimal === undefined && group === undefined;

const ROUNDED_BY_SPREADSHEET = new ParseFailure(
  'a spreadsheet writes a long number like this, and drops its last digits',
  "export the column as text, or set decimal: '.' if the number is exact",
);

/** Finds the number that a text shows under a mask, before any `%` or implied decimals are applied. */
export function numberScanner(mask: NumberMask, options: FormatOptions): Parse<Decimal> {
  if (mask.sign !== 'overpunch') return signedScanner(mask, options);
  // Text that followed the number would hide its sign.
  const scan = signedScanner(mask, { ...options, lenient: false });
  return (punched) => {
    const { text, negative } = unpunch(punched, punched.length - mask.positive.suffix.length - 1);
    const value = scan(text);
    return value instanceof ParseFailure ? value : { ...value, negative };
  };
}

function signsOf({ source, sign, positive, negative }: NumberMask): Affixes[] {
  if (sign === 'trailing') return [positive, negative, { ...positive, suffix: `${positive.suffix}+` }];
  return source === undefined && sign === 'leading'
    ? [positive, negative, { prefix: '+', suffix: '' }]
    : [positive, negative];
}

function signedScanner(mask: NumberMask, options: FormatOptions): Parse<Decimal> {
  const { lenient, impliedDecimals } = options;
  const plain = mask.source === undefined;
  const signs = signsOf(mask);
  const doubtful = doubtsPoint(options);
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
    const [power = '', exponent = 0] = (mask.sign !== 'overpunch' && exponentForm.exec(text)) || [];
    at += power.length;
    const [sign] = longest(opened, 'suffix', text, at);
    if (!sign) return NO_MATCH;

    if (!lenient && !wellGrouped(groups, mask)) return new ParseFailure('a group symbol is out of place');
    if (!lenient && at + sign.suffix.length < text.length) return new ParseFailure('text follows the number');
    if (impliedDecimals && at > end) {
      return new ParseFailure('with impliedDecimals it may hold only digits', 'remove impliedDecimals');
    }
    if (whole.length + fraction.length > MAX_DIGITS || Math.abs(Number(exponent)) > MAX_EXPONENT) {
      const limits = `${MAX_DIGITS} digits and an exponent of ${MAX_EXPONENT}`;
      return new ParseFailure(`it is past the limit of ${limits}`, 'keep the column a string');
    }
    if (doubtful && fraction !== '' && power !== '') return ROUNDED_BY_SPREADSHEET;
    if (doubtful && fraction.length === 3 && /^[1-9]\d{0,2}$/.test(whole)) {
      const otherwise = fraction === '000' ? "decimal: '.'" : 'type: decimal';
      return new ParseFailure('its point may separate thousands', `set group: '.' if it does, and ${otherwise} if not`);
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

function wellGrouped(groups: readonly string[], { groupSize, upperGroupSize }: NumberMask): boolean {
  const [first = '', ...others] = groups;
  const fit = (size: number) =>
    first !== '' && first.length <= size && others.slice(0, -1).every(({ length }) => length === size);
  return others.length === 0 || (others.at(-1)?.length === groupSize && (fit(groupSize) || fit(upperGroupSize)));
}
