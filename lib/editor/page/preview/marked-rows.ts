import type { PreviewBadRow, PreviewRow, PreviewTable } from '../../../authoring/preview/report';

/** A row of the table, a bad row that did not come this far, or one that did and fails later. */
export interface MarkedRow {
  readonly path: string;
  readonly line: number;
  readonly row?: PreviewRow;
  readonly bad?: PreviewBadRow;
}

/** Bad rows go where the input has them or, if the table is in another order, last. */
export function markRows({ rows }: PreviewTable, badRows: readonly PreviewBadRow[]): MarkedRow[] {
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
