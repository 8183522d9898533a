import { relative } from 'node:path';
import type { Manifest } from '../commit/manifest';
import { totalBytes } from '../commit/summary';
import { isS3 } from '../job/paths/paths';
import { formatBytes, formatCount, formatTable, plural } from './terminal';

/** Relative to the current folder, if the path is inside it. */
export function shortPath(path: string): string {
  const short = isS3(path) ? path : relative(process.cwd(), path);
  return short.startsWith('..') ? path : short;
}

/** The files that a run read and wrote, in a few aligned lines. */
export function describeRun(manifestPath: string, manifest: Manifest): string {
  const { inputs, parts, rows, rejects, redshiftManifest } = manifest;
  const dropped = (['rejected', 'filtered'] as const).filter((kind) => rows[kind] > 0);
  const read = [
    `${plural(rows.read, 'row')} from ${plural(inputs.length, 'file')} (${formatBytes(totalBytes(inputs))})`,
    ...dropped.map((kind) => `${formatCount(rows[kind])} ${kind}`),
    ...(rows.skipped > 0 ? [`${plural(rows.skipped, 'empty line')} skipped`] : []),
  ];
  const lines = {
    read: read.join(', '),
    wrote: `${plural(rows.written, 'row')} in ${plural(parts.length, 'part')} (${formatBytes(totalBytes(parts))})`,
    [parts.length > 1 ? 'first part' : 'part']: parts[0] && shortPath(parts[0].path),
    rejects: rejects && shortPath(rejects),
    redshift: redshiftManifest && shortPath(redshiftManifest),
    manifest: shortPath(manifestPath),
  };
  return formatTable(Object.entries(lines).flatMap(([label, text]) => (text ? [[`  ${label}`, text]] : [])));
}
