/** A text box knows only LF. Gives the lines that were not retyped their own endings back, and new ones the file's. */
export function withLineEndings(before: string, typed: string): string {
  const old = before.split(/(?<=\n)/);
  const lines = typed.split(/(?<=\n)/);
  const isKept = (at: number) => old.at(at)?.replace('\r\n', '\n') === lines.at(at);
  const most = Math.min(old.length, lines.length);
  let head = 0;
  while (head < most && isKept(head)) head++;
  let tail = 0;
  while (head + tail < most && isKept(-1 - tail)) tail++;
  const middle = lines.slice(head, lines.length - tail).join('');
  const ending = /\r?\n/.exec(before)?.[0] ?? '\n';
  return [...old.slice(0, head), middle.replaceAll('\n', ending), ...old.slice(old.length - tail)].join('');
}
