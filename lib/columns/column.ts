export const TYPES = ['string', 'integer', 'number', 'decimal', 'boolean', 'date'] as const;
export type ColumnType = (typeof TYPES)[number];

export const ROUNDINGS = [
  'half_even',
  'half_up',
  'half_down',
  'up',
  'down',
  'ceiling',
  'floor',
  'unnecessary',
] as const;
export type Rounding = (typeof ROUNDINGS)[number];

export const TRIMS = ['none', 'left', 'right', 'both'] as const;
export type Trim = (typeof TRIMS)[number];

export const SIGNS = ['leading', 'trailing', 'overpunch'] as const;
export type Sign = (typeof SIGNS)[number];

export const EPOCHS = ['seconds', 'milliseconds', 'microseconds', 'excel'] as const;
export type Epoch = (typeof EPOCHS)[number];

/** How a column's values are read from text and written as text. These travel with the column. */
export interface FormatOptions {
  readonly type?: ColumnType;
  /** Masks: the first that fits reads, the first in the list writes. */
  readonly format?: readonly string[];
  readonly length?: number;
  readonly precision?: number;
  readonly decimal?: string;
  readonly group?: string;
  readonly currency?: string;
  readonly impliedDecimals?: number;
  readonly rounding?: Rounding;
  readonly locale?: string;
  readonly timeZone?: string;
  readonly lenient?: boolean;
  readonly trim?: Trim;
  readonly maxLength?: number;
  readonly sign?: Sign;
  /** The first of each list writes. */
  readonly trueIf?: readonly string[];
  readonly falseIf?: readonly string[];
  /** The column is a string that holds JSON text. */
  readonly json?: boolean;
  /** A date is a number in its text. A column never has both this and `format`. */
  readonly epoch?: Epoch;
}

export interface Column extends FormatOptions {
  readonly name: string;
  readonly type: ColumnType;
  /** `format` was given for writing, so it may round a number or drop part of a date. A mask given for reading may not. */
  readonly mayRound?: boolean;
  /** The options that only say how a record with implied decimals held this amount. CSV and JSON leave them out. */
  readonly recordOnly?: readonly ('impliedDecimals' | 'format' | 'sign')[];
  /** The options with which `concatFields` wrote this amount without its point, so that a trailer's total can agree. */
  readonly joinedAs?: FormatOptions;
}

export const isNumeric = (type: ColumnType): boolean => type === 'integer' || type === 'number' || type === 'decimal';

export const stringColumn = (name: string): Column => ({ name, type: 'string' });
