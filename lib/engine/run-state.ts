import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import type { Batch } from '../columns/batch';
import type { Column } from '../columns/column';
import { DataError, quote } from '../columns/errors';
import { type RowError, RowErrors } from '../columns/row-errors';
import type { Vector } from '../columns/vector';
import { Warnings } from '../columns/warnings';
import type { Job } from '../job/schema/job';
import { Heap } from '../kernels/heap';
import type { InputFile } from '../plan/input-file';
import type { BoundStep } from '../plan/steps';
import type { SpillContext } from '../steps/spill/run-file';
import type { SpillFile, StepContext } from '../steps/step';
import { planText } from '../values/convert/conversion';
import { join } from '../values/text/join';
import { type BadRowPolicy, BadRows } from './bad-rows';
import type { RowCounts } from './counts';

/** What the readers, steps and writer of one run share: its memory, its counts, its bad rows and its warnings. */
export class RunState {
  readonly heap = new Heap();
  readonly rows: RowCounts = { read: 0, written: 0, rejected: 0, filtered: 0, skipped: 0 };
  readonly inputRows: number[];
  readonly warnings = new Warnings();
  readonly badRows: BadRows;
  readonly spill: Omit<SpillContext, 'memoryBytes'>;
  private readonly spillFiles = new Set<SpillFile>();

  constructor(
    readonly job: Job,
    private readonly files: readonly InputFile[],
    policy: BadRowPolicy,
    spillFolder = tmpdir(),
  ) {
    this.inputRows = files.map(() => 0);
    this.badRows = new BadRows(policy);
    this.spill = { heap: this.heap, createSpillFile: () => this.createSpillFile(spillFolder) };
  }

  pathOf(file: number): string {
    return this.files[file]?.path ?? '';
  }

  /** For a step, or for an output, which has only `input`. */
  contextFor({ input, label, memoryBytes = 0 }: Pick<BoundStep, 'input' | 'label' | 'memoryBytes'>): StepContext {
    const labelled = (error: RowError): RowError =>
      label ? { ...error, reason: `${error.reason} (in the step ${quote(label)})` } : error;
    return {
      ...this.spill,
      memoryBytes,
      recordBytes: this.job.limits.recordBytes,
      dropBadRows: (batch, errors, result = batch) => {
        if (errors.byRow.size === 0) return result;
        const records = batch.records ?? valuesAsRecords(batch, input);
        for (const [row, error] of errors.byRow) {
          const origin = batch.origin(row);
          this.badRows.add({
            ...origin,
            ...labelled(error),
            path: this.pathOf(origin.file),
            record: records.text(row),
          });
        }
        return result.where((row) => !errors.byRow.has(row));
      },
      failure: (batch, row, error) => {
        const { file, line } = batch.origin(row);
        const location = { path: this.pathOf(file), line, column: error.column };
        return new DataError(error.code, labelled(error).reason, location);
      },
      countFiltered: (rows) => {
        this.rows.filtered += rows;
      },
      countWarning: (code, text, count) => this.warnings.count(code, text, count),
      pathOf: (file) => this.pathOf(file),
    };
  }

  close(): void {
    for (const file of this.spillFiles) file.discard();
  }

  /** The file is unlinked as soon as it is open, so not even a kill can leave it behind. */
  private createSpillFile(folder: string): SpillFile {
    const path = resolve(folder, `catena-${randomUUID()}`);
    const descriptor = openSync(path, 'wx+', 0o600);
    unlinkSync(path);
    const file: SpillFile = {
      append: (bytes) => writeFileSync(descriptor, bytes),
      read: (into, position) => readSync(descriptor, into, 0, into.length, position),
      discard: () => {
        if (this.spillFiles.delete(file)) closeSync(descriptor);
      },
    };
    this.spillFiles.add(file);
    return file;
  }
}

/** As a CSV line, with no masks: a mask may be the very thing that the row failed. */
function valuesAsRecords(batch: Batch, columns: readonly Column[]): Vector {
  const texts = columns.map(({ name, type }, index) => planText({ name, type })(batch.vector(index), new RowErrors()));
  return join(batch.heap, batch.rows, texts, { separator: ',', enclosure: '"' });
}
