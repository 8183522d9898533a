import { Fragment } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { PreviewBadRow, PreviewRow, PreviewTable } from '../../../authoring/preview/report';
import { type Column, isNumeric } from '../../../columns/column';
import { counted, displayText } from '../display';

const MAX_COLUMNS = 200;

/** Has `row` if it reaches the previewed step, and `bad` if it is rejected at any step. */
interface MarkedRow {
  readonly path: string;
  readonly line: number;
  readonly row?: PreviewRow;
  readonly bad?: PreviewBadRow;
}

/** Merges bad rows in by input line, or appends them if the table is not in input order. */
function markRows({ rows }: PreviewTable, badRows: readonly PreviewBadRow[]): MarkedRow[] {
  const marked: MarkedRow[] = rows.map((row) => {
    const { path, line } = row;
    return { path, line, row, bad: badRows.find((bad) => bad.path === path && bad.line === line) };
  });
  const dropped = badRows.filter((bad) => !marked.some((one) => one.bad === bad));
  const all = [...marked, ...dropped.map((bad) => ({ path: bad.path, line: bad.line, bad }))];
  const paths = all.map(({ path }) => path);
  const compare = (a: MarkedRow, b: MarkedRow) => paths.indexOf(a.path) - paths.indexOf(b.path) || a.line - b.line;
  const isInOrder = marked.every((one, at) => compare(marked[at - 1] ?? one, one) <= 0);
  return isInOrder ? all.sort(compare) : all;
}

interface Props {
  table: PreviewTable;
  /** The columns before the step, to highlight those that it adds. */
  before?: readonly Column[];
  badRows: readonly PreviewBadRow[];
  onlyBad: boolean;
}

export function RowsTable({ table, before, badRows, onlyBad }: Props) {
  const columns = table.columns.slice(0, MAX_COLUMNS).map((column) => ({
    ...column,
    marks: {
      'data-new': before?.every(({ name }) => name !== column.name),
      'data-numeric': isNumeric(column.type),
    },
  }));
  const rows = markRows(table, badRows).filter(({ bad }) => bad || !onlyBad);
  const namesFiles = rows.some(({ path }) => path !== rows[0]?.path);

  const head = useRef<HTMLTableRowElement>(null);
  const firstNew = columns.findIndex(({ marks }) => marks['data-new']);
  useEffect(() => {
    const pane = head.current?.closest('.scroll');
    const cell = head.current?.children[firstNew + 1] as HTMLElement | undefined;
    if (pane && cell) pane.scrollLeft = cell.offsetLeft + cell.offsetWidth - pane.clientWidth;
  }, [firstNew, table.step]);

  return (
    <>
      <table>
        <thead>
          <tr ref={head}>
            <th scope="col">line</th>
            {columns.map(({ name, type, format, marks }) => (
              <th key={name} scope="col" {...marks}>
                <span class="name">{displayText(name)}</span>
                <span class="type">{[type, format?.[0]].join(' ')}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ path, line, row, bad }, index) => {
            const lineCell = (
              <th scope="row" title={path}>
                {row?.provisional && '~'}
                {namesFiles && `${path.replace(/.*\//, '')}:`}
                {line}
              </th>
            );
            return (
              <Fragment key={index}>
                {row && (
                  <tr class={bad ? 'row bad' : 'row'}>
                    {lineCell}
                    {columns.map(({ name, marks }, at) => {
                      const cell = row.cells[at] ?? null;
                      return (
                        <td
                          key={name}
                          data-null={cell === null}
                          title={cell ? displayText(cell) : undefined}
                          {...marks}
                        >
                          {displayText(cell ?? '')}
                        </td>
                      );
                    })}
                  </tr>
                )}
                {bad && (
                  <tr class="bad">
                    {row ? <th /> : lineCell}
                    <td colSpan={columns.length} class="reason">
                      <span>
                        <strong>{[bad.column, bad.reason].filter(Boolean).join(': ')}</strong>
                        {!row && <code>{displayText(bad.record)}</code>}
                      </span>
                    </td>
                  </tr>
                )}
              </Fragment>
            );
          })}
        </tbody>
      </table>
      {rows.length === 0 && <p class="empty">No row of the sample comes this far.</p>}
      {table.columns.length > MAX_COLUMNS && (
        <p class="empty">Not shown: {counted(table.columns.length - MAX_COLUMNS, 'more column')}.</p>
      )}
      {table.rows.some(({ provisional }) => provisional) && (
        <p class="empty">~ is from the sample alone: a run may give other rows, groups or totals.</p>
      )}
    </>
  );
}
