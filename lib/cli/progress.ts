import type { Progress } from '../engine/counts';
import { formatBytes, plural } from './terminal';

const REDRAW_MS = 200;
const ERASE_LINE = '\r\x1b[K';

/** A line that is redrawn during a run. It is shown only on a terminal. */
export function progressLine(stream: NodeJS.WriteStream = process.stderr) {
  const live = stream.isTTY && process.env.TERM !== 'dumb';
  let drawnAt = Date.now();
  let drawn = false;
  return {
    show({ bytesRead, rowsRead, parts }: Progress, inputBytes: number): void {
      if (!live || Date.now() - drawnAt < REDRAW_MS) return;
      const percent = Math.min(100, Math.floor((100 * bytesRead) / Math.max(inputBytes, 1)));
      const text = `${percent}% of ${formatBytes(inputBytes)}, ${plural(rowsRead, 'row')}, ${plural(parts, 'part')}`;
      stream.write(ERASE_LINE + text.slice(0, (stream.columns || 80) - 1));
      [drawnAt, drawn] = [Date.now(), true];
    },
    clear(): void {
      if (drawn) stream.write(ERASE_LINE);
      drawn = false;
    },
  };
}
