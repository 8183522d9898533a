import { quote } from '../../columns/errors';
import { compilePattern } from '../../values/text/pattern';
import type { ReadContext } from '../input-format';
import type { TextWindow } from './window';

/** Hands over the line that the window held back. `linesAbove` counts the leader, titles and header. */
export function readTrailer(window: TextWindow, match: string, linesAbove: number, context: ReadContext): void {
  const [last = '', ...emptyLines] = window.heldText().split(/\r\n?|\n/);
  const captures = compilePattern(match).exec(last);
  if (!captures || last === '') {
    const found =
      last === '' ? 'there is no trailer' : `the last line, ${quote(last)}, does not match the trailer ${quote(match)}`;
    throw window.error('bad-trailer', `${found}; the file may be cut short`);
  }
  context.checkTrailer({
    line: window.line,
    captures: Array.from(captures, (text) => text ?? ''),
    otherLines: linesAbove + 1,
  });
  context.countSkipped(emptyLines.length - (emptyLines.at(-1) === '' ? 1 : 0));
}
