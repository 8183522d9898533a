import { posix } from 'node:path';
import { quote } from '../columns/errors';
import { isLive } from '../commit/claim';
import { documentText } from '../commit/documents';
import { messageOf } from '../commit/failure';
import { manifestsOfJob, readRuns } from '../commit/history';
import type { Manifest } from '../commit/manifest';
import { summarise } from '../commit/summary';
import { outlineJob, VARIES } from '../job/outline';
import { jobFolders } from '../job/paths/paths';
import { openStorage } from '../storage/open-storage';
import type { ListedObject, Storage } from '../storage/storage';
import { describeRun, shortPath } from './describe-run';
import { EXIT, UsageError } from './exit';
import type { JobFlags } from './job-flags';
import { inFile, readArguments } from './load-job';
import { formatCount, formatDuration, formatTable, note, print, printable, warn } from './terminal';

export interface RunsFlags extends JobFlags {
  readonly json?: boolean;
  readonly limit: number;
}

export async function runs(jobPath: string, runId: string | undefined, flags: RunsFlags): Promise<number> {
  const { file, root, given } = readArguments(jobPath, flags);
  const outline = inFile(jobPath, () => outlineJob(file, given));
  const storage = openStorage();
  const folder = jobFolders(root, outline).runs;
  const [prefix = ''] = folder.split(VARIES);
  const files = (await manifestsOfJob(storage, folder)).filter(({ path }) =>
    posix.basename(path).startsWith(runId ?? ''),
  );
  if (runId === undefined) return list(storage, files, prefix, flags);

  if (files.length === 1) return show(storage, files, flags);
  const problem = files.length === 0 ? 'no run' : `${files.length} runs`;
  throw new UsageError(`${problem} in ${shortPath(prefix)} with an id that starts with ${quote(runId)}`);
}

/** An unfinished run whose lease has expired is stalled. */
function statusOf({ status, lease }: Manifest): string {
  return (status === 'running' || status === 'publishing') && !isLive(lease) ? `${status} (stalled)` : status;
}

async function list(storage: Storage, files: ListedObject[], folder: string, { json, limit }: RunsFlags) {
  const found = (await readRuns(storage, files.slice(0, limit))).flatMap((run) => {
    if ('manifest' in run) return [run];
    warn(messageOf(run.error));
    return [];
  });
  found.sort((a, b) => Date.parse(b.manifest.startedAt) - Date.parse(a.manifest.startedAt));
  if (json) process.stdout.write(documentText(found.map(({ manifest }) => manifest)));
  else if (files.length === 0) note(`No runs in ${shortPath(folder)}`);
  else {
    const rows = found.map(({ path, manifest }) => [
      manifest.run,
      statusOf(manifest),
      manifest.startedAt.replace(/\.\d+Z$/, 'Z'),
      manifest.finishedAt ? formatDuration(summarise(path, manifest).durationMs) : '',
      ...[manifest.rows.written, manifest.rows.rejected, manifest.parts.length].map(formatCount),
      manifest.trigger.path ?? manifest.trigger.kind,
    ]);
    print(formatTable([['RUN', 'STATUS', 'STARTED', 'TOOK', 'ROWS', 'REJECTED', 'PARTS', 'TRIGGER'], ...rows]));
  }
  if (files.length > limit)
    note(`These are the latest ${limit} of ${formatCount(files.length)} runs; --limit shows more.`);
  return EXIT.done;
}

async function show(storage: Storage, files: ListedObject[], { json }: RunsFlags) {
  for (const run of await readRuns(storage, files)) {
    if ('error' in run) throw run.error;
    const { path, manifest } = run;
    if (json) {
      process.stdout.write(documentText(manifest));
      continue;
    }
    const { job, attempt, startedAt, trigger, warnings, error } = manifest;
    const cause = trigger.path ? `the upload of ${trigger.path}` : `a ${trigger.kind}`;
    print(printable(`${job} ${manifest.run}: ${statusOf(manifest)}`));
    print(printable(`  attempt ${attempt}, started at ${startedAt} by ${cause}`));
    print(describeRun(path, manifest));
    for (const warning of warnings) print(printable(`warning: ${warning}`));
    // Only a job's problems come one to a line.
    const reasons = manifest.failure?.kind === 'job' ? error?.split('\n') : error && [error];
    for (const reason of reasons || []) print(printable(`reason: ${reason}`));
  }
  return EXIT.done;
}
