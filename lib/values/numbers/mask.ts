// The mask language of Java's DecimalFormat.
import type { FormatOptions, Sign } from '../../columns/column';
import { JobError, quote } from '../../columns/errors';
import { badMask, type MaskCharacter, maskCharacters } from '../masks/characters';

export interface Affixes {
  readonly prefix: string;
  readonly suffix: string;
}

interface Digits {
  readonly minWhole: number;
  /** Has an effect only with an exponent. */
  readonly maxWhole: number;
  readonly minFraction: number;
  readonly maxFraction: number;
  /** 0 for no groups. */
  readonly groupSize: number;
  /** The size of the mask's group before the last: 2 in India's `#,##,##0`. Only reading heeds it. */
  readonly upperGroupSize: number;
  readonly alwaysPoint: boolean;
  /** 0 for no exponent. */
  readonly exponentDigits: number;
}

export interface NumberMask extends Digits {
  /** The mask as the job gives it; unset for the default mask. */
  readonly source?: string;
  readonly positive: Affixes;
  readonly negative: Affixes;
  /** Unset if the mask spells out its negative form, which then wins over the column's `sign`. */
  readonly sign?: Sign;
  /** The text shows the value times ten to this power: 2 for `%`, 3 for `‰`. */
  readonly scale: number;
  readonly decimal: string;
  readonly group: string;
}

const SCALES = new Map([
  ['%', 2],
  ['‰', 3],
]);
const CURRENCY_CODES = new Map([
  ['$', 'USD'],
  ['€', 'EUR'],
  ['£', 'GBP'],
  ['¥', 'JPY'],
]);

/** A column's masks, or the plain form if it has none. */
export function numberMasks(options: FormatOptions): [NumberMask, ...NumberMask[]] {
  const [first = plainMask(options), ...others] = options.format?.map((mask) => parseNumberMask(mask, options)) ?? [];
  return [first, ...others];
}

/** Drops the mask and its grouping, but keeps the decimal symbol. */
export function withoutMask<Options extends FormatOptions>(options: Options): Options {
  if (!options.format) return options;
  return { ...options, format: undefined, group: undefined, decimal: symbols(options, false).decimal };
}

/** For text in which a point can only be a decimal point, as in a JSON number or a job's constant. */
export const withKnownDecimalSymbol = <Options extends FormatOptions>(options: Options): Options =>
  options.decimal === undefined && options.group === undefined ? { ...options, decimal: '.' } : options;

function plainMask(options: FormatOptions): NumberMask {
  const mask = parseNumberMask(options.group ? '#,##0' : '0', options);
  return { ...mask, source: undefined, maxFraction: Number.POSITIVE_INFINITY };
}

export function parseNumberMask(source: string, options: FormatOptions): NumberMask {
  const characters = maskCharacters(source);
  const split = characters.findIndex(({ text, quoted }) => text === ';' && !quoted);
  const [first, second] = split < 0 ? [characters, []] : [characters.slice(0, split), characters.slice(split + 1)];
  const { currency = '$' } = options;
  const { pattern, scale, ...positive } = parsePart(source, first, currency);
  const { prefix, suffix } = second.length > 0 ? parsePart(source, second, currency) : positive;
  const signed = prefix !== positive.prefix || suffix !== positive.suffix;
  const digits = parseDigits(source, pattern);
  const groupSize = options.group === '' ? 0 : digits.groupSize;
  if (digits.exponentDigits > 0 && options.impliedDecimals) {
    throw badMask(source, 'has an exponent, which cannot go with impliedDecimals');
  }
  const sign = signed ? undefined : (options.sign ?? 'leading');
  if (digits.exponentDigits > 0 && sign === 'overpunch') {
    throw badMask(source, 'has an exponent, which cannot go with sign: overpunch');
  }
  const negative = {
    prefix: sign === 'leading' ? `-${prefix}` : prefix,
    suffix: sign === 'trailing' ? `${suffix}-` : suffix,
  };
  // An overpunched digit ends its number.
  const alwaysPoint = digits.alwaysPoint && sign !== 'overpunch';
  return {
    ...digits,
    ...symbols(options, groupSize > 0),
    source,
    positive,
    negative,
    sign,
    scale,
    groupSize,
    alwaysPoint,
  };
}

/** With `decimal: ','`, `group` defaults to `.`, and with `group: '.'`, `decimal` defaults to `,`. */
function symbols(options: FormatOptions, grouped: boolean): { decimal: string; group: string } {
  const { decimal = options.group === '.' ? ',' : '.', group = decimal === ',' ? '.' : ',' } = options;
  if (/\d/.test(decimal)) throw JobError.at(['decimal'], 'invalid-option', 'cannot hold a digit');
  if (/\d/.test(group)) throw JobError.at(['group'], 'invalid-option', 'cannot hold a digit');
  if (grouped && (decimal.startsWith(group) || group.startsWith(decimal))) {
    const message = `${quote(group)} is the decimal symbol too; decimal and group must differ`;
    throw JobError.at(['group'], 'invalid-option', message);
  }
  return { decimal, group };
}

/** One side of the `;`. As in Java, digit signs count wherever they stand, and text among them joins the suffix. */
function parsePart(source: string, characters: readonly MaskCharacter[], currency: string) {
  const part = { prefix: '', pattern: '', suffix: '', scale: 0 };
  let inDigits = false;
  for (let at = 0; at < characters.length; at++) {
    const { text, quoted } = characters[at] as MaskCharacter;
    inDigits = !quoted && ('#0,.'.includes(text) || (inDigits && text === 'E' && !part.pattern.includes('E')));
    if (inDigits) {
      part.pattern += text;
      continue;
    }
    let literal = text;
    if (!quoted && text === ';') throw badMask(source, 'has more than one ";"');
    if (!quoted && SCALES.has(text)) {
      if (part.scale > 0) throw badMask(source, "has more than one % or ‰; quote it, as '%', for the plain sign");
      part.scale = SCALES.get(text) as number;
    }
    if (!quoted && text === '¤') {
      const doubled = characters[at + 1]?.text === '¤' && !characters[at + 1]?.quoted;
      literal = doubled ? (CURRENCY_CODES.get(currency) ?? currency) : currency;
      if (doubled) at++;
    }
    part[part.pattern === '' ? 'prefix' : 'suffix'] += literal;
  }
  return part;
}

function parseDigits(source: string, pattern: string): Digits {
  const [mantissa = '', exponent] = pattern.split('E');
  const bare = mantissa.replaceAll(',', '');
  if (!/[#0]/.test(bare)) throw badMask(source, 'is not a number mask: it has no digit sign, 0 or #');
  if (exponent !== undefined && !/^0+$/.test(exponent)) {
    throw badMask(source, "needs zeros after E, as in 0.00E0; quote it, as 'E', for the letter");
  }
  const [given = '', fraction, extra] = bare.split('.');
  if (extra !== undefined) throw badMask(source, 'has more than one "."; use decimal and group to set the symbols');
  // With no 0 anywhere, the # next to the point counts as one.
  const [whole = '', decimals = ''] = (
    bare.includes('0') ? bare : bare.replace(/#\./, '0.').replace(/^\.#/, '.0')
  ).split('.');
  if (!/^#*0*$/.test(whole) || !/^0*#*$/.test(decimals) || (decimals.startsWith('#') && !whole.endsWith('0'))) {
    throw badMask(source, 'has a # between a 0 and the point; write it like #,##0.00##');
  }
  const groups = (mantissa.split('.')[0] as string).split(',');
  if (mantissa.includes('.') && mantissa.lastIndexOf(',') > mantissa.indexOf('.')) {
    throw badMask(source, `has "," after "."; write it like #,##0.00, and set decimal: ',' for a decimal comma`);
  }
  if (groups.length > 1 && groups.at(-1) === '') throw badMask(source, 'has no digit sign after its last ","');
  return {
    minWhole: whole.replaceAll('#', '').length,
    maxWhole: whole.length,
    minFraction: decimals.replaceAll('#', '').length,
    maxFraction: decimals.length,
    groupSize: groups.length > 1 ? (groups.at(-1) as string).length : 0,
    upperGroupSize: groups.length > 2 ? (groups.at(-2) as string).length : 0,
    alwaysPoint: given === '' || fraction === '',
    exponentDigits: exponent?.length ?? 0,
  };
}
