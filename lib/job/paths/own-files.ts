// A job that read what it wrote would double its rows, and a deployed one would never stop.
import { VARIES } from '../outline';
import type { JobLocations } from '../resolved-job';
import type { Glob } from './glob';
import { type NameVariable, parseName, RUN_ID } from './name-template';
import { asFolder, jobFolders } from './paths';

const DATED_FOLDER = '[^/\\d]*\\d[^/]*';
const ANY_DATE = `${DATED_FOLDER}(?:/${DATED_FOLDER})*`;

const asPattern = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll(VARIES, ANY_DATE);

function namePattern(template: string, job: string): string {
  const patterns: Record<NameVariable, string> = { run: RUN_ID, part: '\\d{5,}', job: asPattern(job), source: '[^/]+' };
  return parseName(template)
    .map((piece) => (typeof piece === 'string' ? asPattern(piece) : patterns[piece.variable]))
    .join('');
}

/**
 * Tests whether a match of `glob` was written by the job. Everything in the output and manifest folders counts,
 * unless the glob points into one of them: then only the names that the job writes do.
 */
export function ownFiles({ root, outline, anyDay, folders }: JobLocations, glob: Glob): (path: string) => boolean {
  const whole = [folders.output, folders.manifests].filter((folder) => !glob.prefix.startsWith(folder));
  const dated = jobFolders(root, { name: outline.name, output: anyDay });
  const names = [anyDay.name, anyDay.redshiftManifest].filter((name) => name !== undefined);
  const patterns = [
    ...[...whole, `${dated.output}_work/`, `${asFolder(root)}_work/`, dated.names].map(asPattern),
    `${asPattern(dated.runs)}(?:${RUN_ID}\\.|_ledger\\.)`,
    `${asPattern(dated.output)}${RUN_ID}/part-\\d{5}`,
    ...names.map((name) => `${asPattern(dated.output)}${namePattern(name, outline.name)}$`),
  ];
  const own = new RegExp(`^(?:${patterns.join('|')})`);
  return (path) => own.test(path);
}
