// What ends a line, and which lines hold nothing.
import { DataError } from '../../columns/errors';
import { matchOne } from '../../values/text/timed-match';
import type { ReadOptions } from '../input-format';

export const LF = 10;
export const CR = 13;
/** Never in UTF-8, so it stands for a mark that the text does not have. */
export const NO_BYTE = 0xff;
/** ASCII's record separator, which `withRecordEnds` puts after each record of a fixed length. */
export const RECORD_END = '\x1e';

/** Each of the two bytes ends a line, and so does `cr` followed by `lf`. */
export interface LineEnds {
  readonly cr: number;
  readonly lf: number;
  readonly pattern: RegExp | string;
}

export const LINE_BREAKS: LineEnds = { cr: CR, lf: LF, pattern: /\r\n?|\n/ };
export const RECORD_ENDS: LineEnds = { cr: NO_BYTE, lf: RECORD_END.charCodeAt(0), pattern: RECORD_END };

export const lineEndsOf = ({ recordLength }: ReadOptions): LineEnds => (recordLength ? RECORD_ENDS : LINE_BREAKS);

/** Whether a line is neither blank nor a comment. One that is not yet `whole` counts only if it is sure to. */
export type LineFilter = (line: string, whole: boolean) => boolean;

export function filledLines({ comment, trailer }: ReadOptions, separator: string): LineFilter {
  // A spreadsheet leaves its separators in the empty rows below a trailer, whatever the format.
  const blanks = new Set(` \t\r\n${separator}${trailer ? ',;|' : ''}`);
  const isTrailer = (line: string) =>
    trailer && matchOne(trailer.match, line, (reason) => new DataError('limit', reason));
  return (line, whole) => {
    if (comment && line.startsWith(comment)) return whole && Boolean(isTrailer(line));
    if (!whole && comment?.startsWith(line)) return false;
    for (const character of line) if (!blanks.has(character)) return true;
    return false;
  };
}
