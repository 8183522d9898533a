import { useId, useState } from 'preact/hooks';
import { readFlag } from '../../../job/options/scalars';
import type { Json } from '../../../job/yaml/tree';
import { remove } from '../../yaml/edits';
import { isBlank, isSame, textOf } from '../../yaml/nodes';
import { useEditing } from '../editing';
import { assign, type Binding, keyOf, labelOf } from './binding';

const NAMES_A_COLUMN = ['name', 'field', 'keepTogether'];
const SEPARATORS = [',', ';', '|', '\t'];

// Unicode has a picture for each control character. A text box would drop a line break, and hide a tab.
const PICTURES = 0x2400;

const toPictures = (text: string): string =>
  text.replace(/[^ -\u{10ffff}]/gu, (control) => String.fromCharCode(PICTURES + control.charCodeAt(0)));

const fromPictures = (text: string): string =>
  text.replace(/[\u2400-\u241f]/g, (picture) => String.fromCharCode(picture.charCodeAt(0) - PICTURES));

/** Text that is not a plain number, such as a parameter or `007`, is written as it was typed. */
function typedValue({ shape: { kind } }: Binding, text: string): Json {
  if ((kind === 'number' || kind === 'any') && /^-?\d/.test(text) && String(Number(text)) === text) return Number(text);
  return (kind === 'flag' || kind === 'any') && /^(true|false)$/.test(text) ? text === 'true' : text;
}

function placeholderFor({ node, shape: { defaultValue, mayBeEmpty } }: Binding): string {
  if (!isBlank(node)) return mayBeEmpty ? 'empty' : '';
  return typeof defaultValue === 'string' || typeof defaultValue === 'number' ? toPictures(String(defaultValue)) : '';
}

interface TextProps {
  binding: Binding;
  placeholder?: string;
  label?: string;
  namesColumn?: boolean;
  /** Keeps the option in the file when its text is deleted. */
  keepsEmpty?: boolean;
}

export function TextInput({ binding, placeholder, label, namesColumn, keepsEmpty }: TextProps) {
  const { apply, columns, problems } = useEditing();
  const { path, node, shape } = binding;
  const id = useId();
  const separators = keyOf(binding) === 'separator' ? SEPARATORS : [];
  const suggestions = (namesColumn ?? isColumnOption(binding)) ? columns.map(({ name }) => name) : separators;

  function change(text: string): void {
    const isRemoved = text === '' && !keepsEmpty && !shape.mayBeEmpty && typeof path.at(-1) === 'string';
    apply(isRemoved ? remove(path) : assign(binding, typedValue(binding, text)));
  }

  return (
    <>
      <input
        type="text"
        value={toPictures(textOf(node))}
        placeholder={placeholder ?? placeholderFor(binding)}
        aria-label={label ?? labelOf(binding)}
        aria-invalid={problems.some((problem) => isSame(problem.path, path))}
        list={suggestions.length > 0 ? id : undefined}
        autocomplete="off"
        spellcheck={false}
        onInput={({ currentTarget }) => change(fromPictures(currentTarget.value))}
      />
      {suggestions.length > 0 && (
        <datalist id={id}>
          {suggestions.map((text) => (
            <option key={text} value={toPictures(text)} />
          ))}
        </datalist>
      )}
    </>
  );
}

/** The job and the output have a `name` too. */
const isColumnOption = (binding: Binding): boolean =>
  NAMES_A_COLUMN.includes(keyOf(binding)) && (keyOf(binding) !== 'name' || binding.path.length > 2);

/** A value that the option's own control cannot show, such as a parameter, is shown as text. */
export function ScalarInput({ binding }: { binding: Binding }) {
  const { apply } = useEditing();
  const { node, shape } = binding;
  const text = isBlank(node) ? String(shape.defaultValue ?? '') : textOf(node);
  const label = labelOf(binding);
  if (shape.kind === 'flag' && (text === '' || readFlag(text) !== undefined)) {
    const isOn = readFlag(text) ?? false;
    return <input type="checkbox" aria-label={label} checked={isOn} onChange={() => apply(assign(binding, !isOn))} />;
  }
  if (shape.kind !== 'choice' || (text !== '' && !shape.choices.includes(text))) return <TextInput binding={binding} />;
  return (
    <select
      aria-label={label}
      value={text}
      onChange={({ currentTarget }) => apply(assign(binding, currentTarget.value))}
    >
      {text === '' && <option value="" disabled />}
      {shape.choices.map((choice) => (
        <option key={choice}>{choice}</option>
      ))}
    </select>
  );
}

/** A map's key. It is renamed on blur, since a half-typed name may be taken. */
export function KeyInput({ name, rename }: { name: string; rename(to: string): void }) {
  const [draft, setDraft] = useState<string>();
  return (
    <input
      type="text"
      class="key"
      aria-label={`Name of ${name}`}
      spellcheck={false}
      value={draft ?? toPictures(name)}
      onInput={({ currentTarget }) => setDraft(currentTarget.value)}
      onChange={({ currentTarget }) => {
        setDraft(undefined);
        if (currentTarget.value !== toPictures(name)) rename(fromPictures(currentTarget.value));
      }}
    />
  );
}
