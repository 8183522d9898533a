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
import type { StepContext } from '../steps/step';
import { planText } from '../values/convert/conversion';
import { join } from '../values/text/join';
import { type BadRowPolicy, BadRows } from './bad-rows';
import type { RowCounts } from './counts';
import { SpillFiles } from './spill-files';

/** What the readers, steps and writer of one run share: its memory, its counts, its bad rows and its warnings. */
export class RunState {
  readonly heap = new Heap();
  readonly rows: RowCounts = { read: 0, written: 0, rejected: 0, filtered: 0, skipped: 0 };
  readonly inputRows: number[];
  readonly warnings = new Warnings();
  readonly badRows: BadRows;
  readonly spill: Omit<SpillContext, 'memoryBytes'>;
  private readonly spillFiles: SpillFiles;

  constructor(
    readonly job: Job,
    private readonly files: readonly InputFile[],
    policy: BadRowPolicy,
    spillFolder?: string,
  ) {
    this.inputRows = files.map(() => 0);
    this.badRows = new BadRows(policy);
    this.spillFiles = new SpillFiles(spillFolder);
    this.spill = {
      heap: this.heap,
      createSpillFile: () => this.spillFiles.create(),
    };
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
        for (const [row, fault] of errors.byRow) {
          const place = batch.origin(row);
          this.badRows.add({ ...place, ...labelled(fault), path: this.pathOf(place.file), record: records.text(row) });
        }
        return result.where((row) => !errors.byRow.has(row));
      },
      failure: (batch, row, fault) => {
        const { file, line } = batch.origin(row);
        return new DataError(fault.code, labelled(fault).reason, {
          path: this.pathOf(file),
          line,
          column: fault.column,
        });
      },
      countFiltered: (rows) => {
        this.rows.filtered += rows;
      },
      countWarning: (code, text, count) => this.warnings.count(code, text, count),
      pathOf: (file) => this.pathOf(file),
    };
  }

  close(): void {
    this.spillFiles.discardAll();
  }
}

/** As a CSV line, with no masks: a mask may be the very thing that the row failed. */
function valuesAsRecords(batch: Batch, columns: readonly Column[]): Vector {
  const texts = columns.map(({ name, type }, index) => planText({ name, type })(batch.vector(index), new RowErrors()));
  return join(batch.heap, batch.rows, texts, { separator: ',', enclosure: '"' });
}
