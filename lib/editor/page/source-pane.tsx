import { useEffect, useMemo, useRef } from 'preact/hooks';
import { Source, withLineEndings } from '../yaml/source';
import { useEditing } from './editing';
import { sectionOf } from './sections';

/** Quoted text, a comment, or a key. It only picks colours. */
const TOKEN = /("(?:[^"\\]|\\.)*"|(?<!\w)'[^']*'|(?<=^|\s)#.*|[\w$]+(?=:(?:\s|$)))/;

const classOf = (token: string) => (token.startsWith('#') ? 'comment' : /^["']/.test(token) ? 'quoted' : 'keyword');

const coloured = (line: string) =>
  line.split(TOKEN).map((piece, at) =>
    at % 2 === 0 ? (
      piece
    ) : (
      <span key={at} class={classOf(piece)}>
        {piece}
      </span>
    ),
  );

/** A transparent textarea lies over a coloured copy of its text. */
export function SourcePane({ text, change }: { text: string; change(text: string): void }) {
  const { section, problems, select } = useEditing();
  const copy = useRef<HTMLDivElement>(null);
  const source = useMemo(() => new Source(text), [text]);
  const item = source.follow(section)[section.length - 1];
  const lineOf = (offset: number) => text.slice(0, offset).split('\n').length;
  const [first, last] = item ? [lineOf(item.start), lineOf(item.end)] : [0, 0];
  const shown = text.replaceAll('\r\n', '\n');

  function scrollTo(number: number): void {
    // scrollIntoView would move a narrow window's whole page too.
    const pane = copy.current?.closest('.scroll');
    const line = copy.current?.children[number - 1] as HTMLElement | undefined;
    if (pane && line) pane.scrollTop = line.offsetTop - pane.clientHeight / 2;
  }

  useEffect(() => {
    // Typing here can move the section, and the caret must stay in view.
    if (!document.activeElement?.matches('.source textarea')) scrollTo(first);
  }, [JSON.stringify(section)]);

  return (
    <section class="source" aria-label="Job file">
      <div class="scroll">
        <div class="sheet">
          <div class="copy" aria-hidden="true" ref={copy}>
            {shown.split('\n').map((line, index) => (
              <div
                key={index}
                data-current={index + 1 >= first && index + 1 <= last}
                data-problem={problems.some((problem) => problem.line === index + 1)}
              >
                {coloured(line)}
              </div>
            ))}
          </div>
          <textarea
            aria-label="YAML"
            spellcheck={false}
            value={shown}
            onInput={({ currentTarget }) => change(withLineEndings(text, currentTarget.value))}
          />
        </div>
      </div>
      <ul class="problems" aria-label="Problems" aria-live="polite">
        {problems.map(({ path, line, message }, index) => (
          <li key={index}>
            <button type="button" onClick={() => (path.length > 0 ? select(sectionOf(path)) : scrollTo(line ?? 1))}>
              <strong>Line {line}</strong> <code>{path.findLast((key) => typeof key === 'string')}</code> {message}
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}
