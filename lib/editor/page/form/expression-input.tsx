import { createContext } from 'preact';
import { useContext, useRef, useState } from 'preact/hooks';
import { writtenName } from '../../../expressions/parse';
import type { FunctionHint } from '../../protocol';
import { isSame, itemsOf, nameOf, textOf } from '../../yaml/nodes';
import { Help, Problems } from '../controls';
import { displayText } from '../display';
import { useEditing } from '../editing';
import { assign, type Binding, labelOf, unset } from './binding';

export const FunctionHints = createContext<readonly FunctionHint[]>([]);

/** The names before the brackets that are still open at the end of the text, innermost first. */
function openCalls(text: string): string[] {
  const open: string[] = [];
  for (const [token, word = ''] of text.matchAll(/'[^']*'?|"[^"]*"?|(\w+)\s*\(|\w+|[()]/g)) {
    if (token === ')') open.shift();
    else if (word || token === '(') open.unshift(word.toLowerCase());
  }
  return open;
}

/** An entry of `compute` also sees the columns that the entries before it make. */
function computedBefore({ path, parent }: Binding): string[] {
  return path.at(-3) === 'compute'
    ? itemsOf(parent?.parent?.node)
        .slice(0, Number(path.at(-2)))
        .map(nameOf)
    : [];
}

const MENUS = ['Columns', 'Functions'] as const;

export function ExpressionInput({ binding, label = labelOf(binding) }: { binding: Binding; label?: string }) {
  const { type, columns, problems } = useEditing();
  const { path, node, keepsEmpty } = binding;
  const box = useRef<HTMLTextAreaElement>(null);
  const [menu, setMenu] = useState<(typeof MENUS)[number]>();
  const [hint, setHint] = useState<FunctionHint>();
  const functions = useContext(FunctionHints).filter(({ isAggregate }) => !isAggregate || path.at(-3) === 'aggregates');
  const names = new Set([...columns.map(({ name }) => name), ...computedBefore(binding).filter(Boolean)]);
  const text = textOf(node);

  function hintAtCaret({ value, selectionStart }: HTMLTextAreaElement): void {
    const calls = openCalls(value.slice(0, selectionStart));
    setHint(calls.flatMap((call) => functions.filter(({ name }) => name === call))[0]);
  }

  function change(control: HTMLTextAreaElement): void {
    type(control, path, control.value, (value) => (value || keepsEmpty ? assign(binding, value) : unset(binding)));
    hintAtCaret(control);
  }

  /** Replaces the selection with both texts, and leaves the caret between them. */
  function insert(before: string, after = ''): void {
    const control = box.current as HTMLTextAreaElement;
    const caret = control.selectionStart + before.length;
    control.focus();
    control.setRangeText(before + after);
    control.setSelectionRange(caret, caret);
    change(control);
  }

  return (
    <div class="expression">
      <textarea
        ref={box}
        value={text}
        rows={text.split('\n').length}
        placeholder="A SQL expression"
        aria-label={label}
        aria-invalid={problems.some((problem) => isSame(problem.path, path))}
        autocomplete="off"
        spellcheck={false}
        onInput={({ currentTarget }) => change(currentTarget)}
        onKeyUp={({ currentTarget }) => hintAtCaret(currentTarget)}
        onClick={({ currentTarget }) => hintAtCaret(currentTarget)}
      />
      <div class="actions">
        {MENUS.map((name) => (
          <button
            key={name}
            type="button"
            class="quiet"
            aria-label={`${name} for ${label}`}
            aria-pressed={menu === name}
            onClick={() => setMenu(menu === name ? undefined : name)}
          >
            {name}
          </button>
        ))}
      </div>
      {menu === 'Columns' && (
        <fieldset class="chips" aria-label={menu}>
          {[...names].map((name, at) => (
            <button key={name} type="button" title={columns[at]?.type} onClick={() => insert(writtenName(name))}>
              {displayText(name)}
            </button>
          ))}
        </fieldset>
      )}
      {menu === 'Functions' && (
        <fieldset class="chips" aria-label={menu}>
          {functions.map((each) => (
            <button
              key={each.name}
              type="button"
              onMouseEnter={() => setHint(each)}
              onFocus={() => setHint(each)}
              onClick={() => insert(`${each.name}(`, ')')}
            >
              {each.name}
            </button>
          ))}
        </fieldset>
      )}
      <Help text={hint && `\`${hint.signature}\` ${hint.summary}`} />
      <Problems at={path} />
    </div>
  );
}
