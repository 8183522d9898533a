import { Fragment } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { PreviewBadRow, PreviewTable } from '../../../authoring/preview/report';
import { type Column, isNumeric } from '../../../columns/column';
import { counted, shortened } from '../visible';
import { markRows } from './marked-rows';

const MAX_COLUMNS = 200;

interface Props {
  table: PreviewTable;
  /** The columns before the step, by which its new ones are known. */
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
                <span class="name">{shortened(name)}</span>
                <span class="type">{[type, format?.[0]].join(' ')}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ path, line, row, bad }, index) => {
            const place = (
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
                    {place}
                    {columns.map(({ name, marks }, at) => {
                      const cell = row.cells[at] ?? null;
                      return (
                        <td key={name} data-null={cell === null} title={cell ? shortened(cell) : undefined} {...marks}>
                          {shortened(cell ?? '')}
                        </td>
                      );
                    })}
                  </tr>
                )}
                {bad && (
                  <tr class="bad">
                    {row ? <th /> : place}
                    <td colSpan={columns.length} class="reason">
                      <span>
                        <strong>{[bad.column, bad.reason].filter(Boolean).join(': ')}</strong>
                        {!row && <code>{shortened(bad.record)}</code>}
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
