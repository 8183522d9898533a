import { useId, useState } from 'preact/hooks';
import { readFlag } from '../../../job/options/scalars';
import type { Json } from '../../../job/yaml/tree';
import { remove } from '../../yaml/edits';
import { isBlank, isSame, textOf } from '../../yaml/nodes';
import { useEditing } from '../editing';
import { fromVisible, visible } from '../visible';
import { keyOf, labelOf, type Place, setting } from './place';

const NAMES_A_COLUMN = ['name', 'field', 'keepTogether'];
const SEPARATORS = [',', ';', '|', '\t'];

/** Text that is no plain number, such as a parameter or `007`, is written as it was typed. */
function typedValue({ shape: { kind } }: Place, text: string): Json {
  if ((kind === 'number' || kind === 'any') && /^-?\d/.test(text) && String(Number(text)) === text) return Number(text);
  return (kind === 'flag' || kind === 'any') && /^(true|false)$/.test(text) ? text === 'true' : text;
}

function hintFor({ node, shape: { fallback, mayBeEmpty } }: Place): string {
  if (!isBlank(node)) return mayBeEmpty ? 'empty' : '';
  return typeof fallback === 'string' || typeof fallback === 'number' ? visible(String(fallback)) : '';
}

interface TextProps {
  place: Place;
  placeholder?: string;
  label?: string;
  namesColumn?: boolean;
  /** Emptied, it stays in the file. */
  stays?: boolean;
}

export function TextInput({ place, placeholder, label, namesColumn, stays }: TextProps) {
  const { apply, columns, problems } = useEditing();
  const { path, node, shape } = place;
  const id = useId();
  const offersColumns = namesColumn ?? isColumnOption(place);
  const offers = offersColumns ? columns.map(({ name }) => name) : keyOf(place) === 'separator' ? SEPARATORS : [];

  function change(text: string): void {
    const leaves = text === '' && !stays && !shape.mayBeEmpty && typeof path.at(-1) === 'string';
    apply(...(leaves ? [remove(path)] : setting(place, typedValue(place, text))));
  }

  return (
    <>
      <input
        type="text"
        value={visible(textOf(node))}
        placeholder={placeholder ?? hintFor(place)}
        aria-label={label ?? labelOf(place)}
        aria-invalid={problems.some((problem) => isSame(problem.path, path))}
        list={offers.length > 0 ? id : undefined}
        autocomplete="off"
        spellcheck={false}
        onInput={({ currentTarget }) => change(fromVisible(currentTarget.value))}
      />
      {offers.length > 0 && (
        <datalist id={id}>
          {offers.map((offer) => (
            <option key={offer} value={visible(offer)} />
          ))}
        </datalist>
      )}
    </>
  );
}

/** The job and the output have a `name` too. */
const isColumnOption = (place: Place): boolean =>
  NAMES_A_COLUMN.includes(keyOf(place)) && (keyOf(place) !== 'name' || place.path.length > 2);

/** A value that the option's own control cannot show, such as a parameter, is shown as text. */
export function ScalarInput({ place }: { place: Place }) {
  const { apply } = useEditing();
  const { node, shape } = place;
  const text = isBlank(node) ? String(shape.fallback ?? '') : textOf(node);
  const label = labelOf(place);
  if (shape.kind === 'flag' && (text === '' || readFlag(text) !== undefined)) {
    const isOn = readFlag(text) ?? false;
    return <input type="checkbox" aria-label={label} checked={isOn} onChange={() => apply(...setting(place, !isOn))} />;
  }
  if (shape.kind !== 'choice' || (text !== '' && !shape.choices.includes(text))) return <TextInput place={place} />;
  return (
    <select
      aria-label={label}
      value={text}
      onChange={({ currentTarget }) => apply(...setting(place, currentTarget.value))}
    >
      {text === '' && <option value="" disabled />}
      {shape.choices.map((choice) => (
        <option key={choice}>{choice}</option>
      ))}
    </select>
  );
}

/** A map's key. It changes when the box is left, since on the way it may pass through a name that is taken. */
export function KeyInput({ name, rename }: { name: string; rename(to: string): void }) {
  const [draft, setDraft] = useState<string>();
  return (
    <input
      type="text"
      class="key"
      aria-label={`Name of ${name}`}
      spellcheck={false}
      value={draft ?? visible(name)}
      onInput={({ currentTarget }) => setDraft(currentTarget.value)}
      onChange={({ currentTarget }) => {
        setDraft(undefined);
        if (currentTarget.value !== visible(name)) rename(fromVisible(currentTarget.value));
      }}
    />
  );
}
