import { readManifest } from '../commit/claim';
import { InvalidDocumentError } from '../commit/documents';
import { totalBytes } from '../commit/summary';
import { verifyParts } from '../commit/verify';
import { resolvePath } from '../job/paths/paths';
import { openStorage } from '../storage/open-storage';
import { shortPath } from './describe-run';
import { EXIT, UsageError } from './exit';
import { formatBytes, note, plural, print, printError } from './terminal';

export async function verify(manifestPath: string): Promise<number> {
  const storage = openStorage();
  const path = resolvePath(process.cwd(), manifestPath);
  const hint = "catena runs JOB RUN shows a run's manifest";
  if (!(await storage.stat(path))) throw new UsageError(`there is no file ${path}; ${hint}`);
  const found = await readManifest({ storage }, path).catch((error) => {
    throw error instanceof InvalidDocumentError ? new UsageError(`${error.message}; ${hint}`) : error;
  });
  const manifest = found?.value;
  if (manifest?.status !== 'succeeded') {
    printError(`the run has not succeeded, so there is nothing to verify; its status is ${manifest?.status}`);
    return EXIT.failed;
  }

  const { parts } = manifest;
  const mismatches = await verifyParts(storage, manifest);
  for (const { path, problem } of mismatches) printError(`${shortPath(path)} ${problem}`);
  if (mismatches.length > 0) {
    note(`${mismatches.length} of ${plural(parts.length, 'part')} did not match the manifest.`);
    return EXIT.failed;
  }
  print(`Verified ${plural(parts.length, 'part')} (${formatBytes(totalBytes(parts))}): sizes and checksums match.`);
  return EXIT.done;
}
