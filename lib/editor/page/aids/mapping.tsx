import { useState } from 'preact/hooks';
import { suggestMapping } from '../../../authoring/init/mapping';
import { stringColumn } from '../../../columns/column';
import { readFlag } from '../../../job/options/scalars';
import type { Json } from '../../../job/yaml/tree';
import { childOf, isParameter, itemsOf, nameOf, textOf } from '../../yaml/nodes';
import { EditingContext, useEditing } from '../editing';
import { Field } from '../form/field';
import { ListField } from '../form/list-field';
import { keyOf, type Place, setting } from '../form/place';
import { ColumnPicker } from './column-picker';

/** A `select` list that yields the columns of a header line. Where the source is unsure, the user chooses it. */
function selectListFor(header: string, sources: readonly string[]): Json[] {
  const targets = header.split(/[,;|\t]/).map((name) => name.trim().replace(/^"(.*)"$/, '$1'));
  return suggestMapping(sources, targets.filter(Boolean)).map(({ target, source = '', doubtful }) =>
    source === target ? target : { name: doubtful ? '' : source, rename: target },
  );
}

/** `selectValues.select`, as sources and their targets. */
export function Mapping({ place }: { place: Place }) {
  const { apply, columns } = useEditing();
  const [header, setHeader] = useState('');
  if (isParameter(place.node)) return <Field place={place} />;

  function match(event: Event): void {
    event.preventDefault();
    const sources = columns.map(({ name }) => name);
    if (apply(...setting(place, selectListFor(header, sources)))) setHeader('');
  }

  return (
    <div class="mapping">
      <ColumnPicker place={place} />
      {itemsOf(place.node).length > 0 && (
        <div class="line captions">
          <span>Source</span>
          <span>Target</span>
        </div>
      )}
      <ListField place={place} Field={Field} beside="rename" />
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

/** `remove` and `meta` see the names that the lists before them left. */
export function LaterList({ place }: { place: Place }) {
  const editing = useEditing();
  const entriesOf = (key: string) => itemsOf(childOf(place.owner?.node, key));
  const selected = entriesOf('select');
  const keepsOthers = selected.length === 0 || readFlag(textOf(childOf(place.owner?.node, 'includeUnspecified')));
  const removed = keyOf(place) === 'meta' ? entriesOf('remove').map(nameOf) : [];
  const columns = [
    ...selected.map((entry) => stringColumn(textOf(childOf(entry, 'rename')) || nameOf(entry))),
    ...editing.columns.filter(({ name }) => keepsOthers && !selected.some((entry) => nameOf(entry) === name)),
  ].filter(({ name }) => !removed.includes(name));
  return (
    <EditingContext.Provider value={{ ...editing, columns }}>
      <Field place={place} />
    </EditingContext.Provider>
  );
}
