// A row as one line of text. `concatFields` and the text outputs both write through this.
import type { Batch } from '../../columns/batch';
import type { Column } from '../../columns/column';
import { DataError, JobError, planEach, quote } from '../../columns/errors';
import { columnFinder } from '../../columns/names';
import { Vector } from '../../columns/vector';
import type { Heap } from '../../kernels/heap';
import type { WrittenField } from '../options/line-options';
import { type JoinStyle, join } from '../text/join';
import { cut, escapeFormulas, pad, rowsWithFormula } from '../text/text';
import { type FieldStyle, type FieldWriter, planFieldWriter, type WriteContext } from './field-writer';

export interface LineField extends FieldWriter {
  /** The position of its source among the input columns. */
  readonly index: number;
}

/** The listed fields, or else every column. */
export function planFields(
  columns: readonly Column[],
  entries: readonly WrittenField[] | undefined,
  style: FieldStyle,
): LineField[] {
  const find = columnFinder(columns);
  const listed: readonly WrittenField[] = entries?.length ? entries : columns.map(({ name }) => ({ name }));
  return planEach(['fields'], listed, (entry) => {
    const { index, column } = find(entry.name);
    if (entry.rename && listed.some((other) => other !== entry && (other.rename ?? other.name) === entry.rename)) {
      throw JobError.at(
        ['rename'],
        'duplicate-column',
        `another field is named ${quote(entry.rename)}; change one`,
        entry.name,
      );
    }
    return { index, ...planFieldWriter(column, entry, style) };
  });
}

export const writeFields = (fields: readonly LineField[], batch: Batch, context: WriteContext): Vector[] =>
  fields.map((field) => field.write(batch.vector(field.index), context));

/** About what a row takes beyond its values' own bytes. `marks` are the separators, keys and the like in each row. */
export const addedBytesOf = (fields: readonly LineField[], marks = ''): number =>
  fields.reduce(
    (sum, { width = 0, nullText = '' }) => sum + width + Buffer.byteLength(nullText) + 8,
    Buffer.byteLength(marks),
  );

export interface LineStyle extends FieldStyle {
  readonly separator: string;
  readonly enclosure: string;
  readonly forceEnclosure?: boolean;
  readonly disableEnclosureFix?: boolean;
  readonly skipEmpty?: boolean;
  /** A string that a spreadsheet would run is a bad row, and such a name fails the run. */
  readonly refusesFormulas?: boolean;
  /** Only the output ends its lines. */
  readonly ending?: string;
}

const FORMULA =
  "is a formula that a spreadsheet would run; set output.escapeFormulas to true to put ' before it, or to false to write it as it is";

export class Line {
  readonly fields: readonly LineField[];
  readonly addedBytes: number;
  private readonly joining: JoinStyle;

  constructor(
    columns: readonly Column[],
    entries: readonly WrittenField[] | undefined,
    private readonly style: LineStyle,
  ) {
    this.fields = planFields(columns, entries, style);
    const { separator, enclosure, skipEmpty, ending, charset } = style;
    this.addedBytes = addedBytesOf(
      this.fields,
      (separator + enclosure.repeat(2)).repeat(this.fields.length) + (ending ?? ''),
    );
    const scans = !style.disableEnclosureFix && !style.fastDump;
    const forced = this.fields.map((_, at) => entries?.[at]?.forceEnclosure ?? style.forceEnclosure ?? false);
    const markEmptyLine = ending !== undefined && (scans || forced.includes(true));
    this.joining = {
      separator,
      enclosure,
      enclose: scans ? 'needed' : 'never',
      forced,
      skipEmpty,
      ending,
      markEmptyLine,
    };
    charset?.require(separator + enclosure);
  }

  /** Every row's line, back to back. A row with an error has a line too, which must not be used. */
  write(batch: Batch, context: WriteContext): Vector {
    const texts = writeFields(this.fields, batch, context);
    const onPossibleFormula = this.style.refusesFormulas ? () => this.refuseFormulas(batch, texts, context) : undefined;
    return join(batch.heap, batch.rows, texts, { ...this.joining, onPossibleFormula });
  }

  /** The header or footer, with no line ending. */
  names(heap: Heap): string {
    const names = this.fields.map(({ column, width = 0 }) => {
      const written = Vector.repeat(heap, 1, column.name);
      if (this.style.refusesFormulas && rowsWithFormula(written).length > 0) {
        throw new DataError('formula', `the column name ${quote(column.name)} ${FORMULA}`);
      }
      const name = this.style.escapeFormulas ? escapeFormulas(written) : written;
      return this.style.fixedWidth ? pad(cut(name, width), { length: width, fill: ' ', align: 'left' }) : name;
    });
    const forced = names.map(() => this.style.forceEnclosure ?? false);
    return join(heap, 1, names, { ...this.joining, forced, ending: '' }).text(0);
  }

  private refuseFormulas(batch: Batch, texts: readonly Vector[], { errors }: WriteContext): void {
    for (const [at, { index, column }] of this.fields.entries()) {
      if (column.type !== 'string') continue;
      const text = texts[at] as Vector;
      for (const row of rowsWithFormula(text)) {
        // A `nullText` is the job's own.
        if (batch.vector(index).isNull(row)) continue;
        errors.add(row, { code: 'formula', column: column.name, reason: `${quote(text.text(row))} ${FORMULA}` });
      }
    }
  }
}
