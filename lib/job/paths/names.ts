// The names of a job's output files.
import { posix } from 'node:path';

/** As a regular expression's source. */
export const RUN_ID = '[0-9a-f]{24}';

export interface NameValues {
  readonly run: string;
  readonly job: string;
  readonly source: string;
}

/** A whole path, cut wherever the part's number goes. */
export type Destination = readonly string[];

/** In one pass, so that a `{part}` in a source's name stays text. */
export function destinationOf(folder: string, template: string, values: NameValues): Destination {
  return template.split('{part}').map((piece, index) => {
    const filled = piece.replace(/\{(run|job|source)\}/g, (_, name: keyof NameValues) => values[name]);
    return index === 0 ? folder + filled : filled;
  });
}

export const partPath = (destination: Destination, index: number): string =>
  destination.join(String(index).padStart(5, '0'));

/** A file's name less its extension and any `.gz`. What is left of `...csv` must not lead to the folder above. */
export function sourceName(path: string): string {
  const { name } = posix.parse(posix.basename(path).replace(/(?<=.)\.gz$/i, ''));
  return /^\.+$/.test(name) ? '%2E'.repeat(name.length) : name;
}
