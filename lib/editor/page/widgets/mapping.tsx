import { useState } from 'preact/hooks';
import { suggestMapping } from '../../../authoring/init/mapping';
import { stringColumn } from '../../../columns/column';
import { readFlag } from '../../../job/options/scalars';
import type { Json } from '../../../job/yaml/tree';
import { childOf, isParameter, itemsOf, nameOf, textOf } from '../../yaml/nodes';
import { EditingContext, useEditing } from '../editing';
import { assign, type Binding, keyOf } from '../form/binding';
import { Field } from '../form/field';
import { ListField } from '../form/list-field';
import { ColumnPicker } from './column-picker';

/** A `select` list that yields the columns of a header line. Where the source is unsure, the user chooses it. */
function selectListFor(header: string, sources: readonly string[]): Json[] {
  const targets = header.split(/[,;|\t]/).map((name) => name.trim().replace(/^"(.*)"$/, '$1'));
  return suggestMapping(sources, targets.filter(Boolean)).map(({ target, source = '', isGuess }) =>
    source === target ? target : { name: isGuess ? '' : source, rename: target },
  );
}

/** `selectValues.select`, as sources and their targets. */
export function Mapping({ binding }: { binding: Binding }) {
  const { apply, columns } = useEditing();
  const [header, setHeader] = useState('');
  if (isParameter(binding.node)) return <Field binding={binding} />;

  function match(event: Event): void {
    event.preventDefault();
    const sources = columns.map(({ name }) => name);
    if (apply(assign(binding, selectListFor(header, sources)))) setHeader('');
  }

  return (
    <div class="mapping">
      <ColumnPicker binding={binding} />
      {itemsOf(binding.node).length > 0 && (
        <div class="line captions">
          <span>Source</span>
          <span>Target</span>
        </div>
      )}
      <ListField binding={binding} Field={Field} beside="rename" />
      <form class="line" onSubmit={match}>
        <input
          type="text"
          aria-label="Target header"
          placeholder="Or paste the target's header line"
          value={header}
          onInput={({ currentTarget }) => setHeader(currentTarget.value)}
        />
        <button type="submit" disabled={header.trim() === ''}>
          Match
        </button>
      </form>
    </div>
  );
}

/** For `remove` and `meta`, which see the columns as the step's earlier lists leave them. */
export function RemainingColumns({ binding }: { binding: Binding }) {
  const editing = useEditing();
  const entriesOf = (key: string) => itemsOf(childOf(binding.parent?.node, key));
  const selected = entriesOf('select');
  const keepsOthers = selected.length === 0 || readFlag(textOf(childOf(binding.parent?.node, 'includeUnspecified')));
  const removed = keyOf(binding) === 'meta' ? entriesOf('remove').map(nameOf) : [];
  const columns = [
    ...selected.map((entry) => stringColumn(textOf(childOf(entry, 'rename')) || nameOf(entry))),
    ...editing.columns.filter(({ name }) => keepsOthers && !selected.some((entry) => nameOf(entry) === name)),
  ].filter(({ name }) => !removed.includes(name));
  return (
    <EditingContext.Provider value={{ ...editing, columns }}>
      <Field binding={binding} />
    </EditingContext.Provider>
  );
}
