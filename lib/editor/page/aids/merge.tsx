import { useState } from 'preact/hooks';
import { isBlank, isParameter, textOf } from '../../yaml/nodes';
import { Problems } from '../controls';
import { useEditing } from '../editing';
import { Field } from '../form/field';
import { TextInput } from '../form/inputs';
import { ListField } from '../form/list-field';
import { type Place, setting } from '../form/place';
import { ColumnPicker } from './column-picker';

export function MergedColumns({ place }: { place: Place }) {
  if (isParameter(place.node)) return <Field place={place} />;
  return (
    <>
      <ColumnPicker
        place={place}
        refuse={({ type }) => (type === 'string' ? undefined : `${type}: only strings merge`)}
      />
      <ListField place={place} Field={Field} bare />
    </>
  );
}

const SEPARATORS = new Map([
  [' ', 'Space'],
  [', ', 'Comma and space'],
  ['-', 'Hyphen'],
  ['', 'None'],
]);

export function SeparatorPicker({ place }: { place: Place }) {
  const { apply } = useEditing();
  const separator = isBlank(place.node) ? String(place.shape.fallback) : textOf(place.node);
  const [wantsCustom, setWantsCustom] = useState(false);
  const isCustom = wantsCustom || !SEPARATORS.has(separator);

  function pick(text: string): void {
    setWantsCustom(false);
    apply(...setting(place, text));
  }

  return (
    <>
      <fieldset class="chips" aria-label="Separator" onInput={() => setWantsCustom(true)}>
        {[...SEPARATORS].map(([text, name]) => (
          <button key={name} type="button" aria-pressed={!isCustom && text === separator} onClick={() => pick(text)}>
            {name}
          </button>
        ))}
        <button type="button" aria-pressed={isCustom} onClick={() => setWantsCustom(true)}>
          Custom
        </button>
        {isCustom && <TextInput place={place} />}
      </fieldset>
      <Problems at={place.path} />
    </>
  );
}
