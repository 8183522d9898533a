// A row as one line of text. `concatFields` and the text outputs both write through this.
import type { Batch } from '../../columns/batch';
import type { Column } from '../../columns/column';
import { planEach } from '../../columns/errors';
import { columnFinder } from '../../columns/names';
import { Vector } from '../../columns/vector';
import type { Heap } from '../../kernels/heap';
import type { WrittenField } from '../options/line-options';
import { type JoinStyle, join } from '../text/join';
import { cut, escapeFormulas, pad } from '../text/text';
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
    return { index, ...planFieldWriter(column, entry, style) };
  });
}

export const writeFields = (fields: readonly LineField[], batch: Batch, context: WriteContext): Vector[] =>
  fields.map((field) => field.write(batch.vector(field.index), context));

/** About what a line takes beyond its values' own bytes. */
export const paddingBytes = (fields: readonly LineField[]): number =>
  fields.reduce((sum, field) => sum + (field.width ?? 0) + 8, 0);

export interface LineStyle extends FieldStyle {
  readonly separator: string;
  readonly enclosure: string;
  readonly forceEnclosure?: boolean;
  readonly disableEnclosureFix?: boolean;
  readonly skipEmpty?: boolean;
  /** Only the output ends its lines. */
  readonly ending?: string;
}

export class Line {
  readonly fields: readonly LineField[];
  private readonly joining: JoinStyle;

  constructor(
    columns: readonly Column[],
    entries: readonly WrittenField[] | undefined,
    private readonly style: LineStyle,
  ) {
    this.fields = planFields(columns, entries, style);
    const { separator, enclosure, skipEmpty, ending, charset } = style;
    const scans = !style.disableEnclosureFix && !style.fastDump;
    const enclose = style.forceEnclosure ? 'always' : scans ? 'needed' : 'never';
    const markEmptyLine = ending !== undefined && enclose !== 'never';
    this.joining = { separator, enclosure, enclose, skipEmpty, ending, markEmptyLine };
    charset?.require(separator + enclosure);
  }

  /** Every row's line, back to back. A row with an error has a line too, which must not be used. */
  write(batch: Batch, context: WriteContext): Vector {
    return join(batch.heap, batch.rows, writeFields(this.fields, batch, context), this.joining);
  }

  /** The header or footer, with no line ending. */
  names(heap: Heap): string {
    const names = this.fields.map(({ column, width = 0 }) => {
      const written = Vector.repeat(heap, 1, column.name);
      const name = this.style.escapeFormulas ? escapeFormulas(written) : written;
      return this.style.fixedWidth ? pad(cut(name, width), { length: width, fill: ' ', align: 'left' }) : name;
    });
    return join(heap, 1, names, { ...this.joining, ending: '' }).text(0);
  }
}
