import { useState } from 'preact/hooks';
import { isBlank, isParameter, textOf } from '../../yaml/nodes';
import { Problems } from '../controls';
import { useEditing, useHeldWhileTyping } from '../editing';
import { assign, type Binding } from '../form/binding';
import { Field } from '../form/field';
import { TextInput } from '../form/inputs';
import { ListField } from '../form/list-field';
import { ColumnPicker } from './column-picker';

export function MergedColumns({ binding }: { binding: Binding }) {
  if (useHeldWhileTyping(binding.path, isParameter(binding.node))) return <Field binding={binding} />;
  return (
    <>
      <ColumnPicker
        binding={binding}
        refuse={({ type }) => (type === 'string' ? undefined : `${type}: only strings merge`)}
      />
      <ListField binding={binding} Field={Field} bare />
    </>
  );
}

const SEPARATORS = new Map([
  [' ', 'Space'],
  [', ', 'Comma and space'],
  ['-', 'Hyphen'],
  ['', 'None'],
]);

export function SeparatorPicker({ binding }: { binding: Binding }) {
  const { apply } = useEditing();
  const separator = isBlank(binding.node) ? String(binding.shape.defaultValue) : textOf(binding.node);
  const [wantsCustom, setWantsCustom] = useState(false);
  const isCustom = useHeldWhileTyping(binding.path, wantsCustom || !SEPARATORS.has(separator));

  function pick(text: string): void {
    setWantsCustom(false);
    apply(assign(binding, text));
  }

  return (
    <>
      <fieldset class="chips" aria-label="Separator">
        {[...SEPARATORS].map(([text, name]) => (
          <button key={name} type="button" aria-pressed={!isCustom && text === separator} onClick={() => pick(text)}>
            {name}
          </button>
        ))}
        <button type="button" aria-pressed={isCustom} onClick={() => setWantsCustom(true)}>
          Custom
        </button>
        {isCustom && <TextInput binding={binding} />}
      </fieldset>
      <Problems at={binding.path} />
    </>
  );
}
