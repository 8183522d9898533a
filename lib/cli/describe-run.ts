import { relative } from 'node:path';
import { type Manifest, totalBytes } from '../commit/manifest';
import { isS3 } from '../job/paths/paths';
import { byteSize, counted, grouped, table } from './terminal';

/** From the current folder, if it lies below. */
export function shortPath(path: string): string {
  const near = isS3(path) ? path : relative(process.cwd(), path);
  return near.startsWith('..') ? path : near;
}

/** The files that a run read and wrote, in a few aligned lines. */
export function describeRun(manifestPath: string, manifest: Manifest): string {
  const { inputs, parts, rows, rejects, redshiftManifest } = manifest;
  const left = (['rejected', 'filtered'] as const).filter((kind) => rows[kind] > 0);
  const read = [
    `${counted(rows.read, 'row')} from ${counted(inputs.length, 'file')} (${byteSize(totalBytes(inputs))})`,
    ...left.map((kind) => `${grouped(rows[kind])} ${kind}`),
    ...(rows.skipped > 0 ? [`${counted(rows.skipped, 'empty line')} skipped`] : []),
  ];
  const lines = {
    read: read.join(', '),
    wrote: `${counted(rows.written, 'row')} in ${counted(parts.length, 'part')} (${byteSize(totalBytes(parts))})`,
    [parts.length > 1 ? 'first part' : 'part']: parts[0] && shortPath(parts[0].path),
    rejects: rejects && shortPath(rejects),
    redshift: redshiftManifest && shortPath(redshiftManifest),
    manifest: shortPath(manifestPath),
  };
  return table(Object.entries(lines).flatMap(([label, text]) => (text ? [[`  ${label}`, text]] : [])));
}
