import type { Column } from '../../../columns/column';
import { NameIndex } from '../../../columns/names';
import { remove } from '../../yaml/edits';
import { itemsOf, nameOf } from '../../yaml/nodes';
import { useEditing } from '../editing';
import { below, type Place, setting } from '../form/place';
import { shortened } from '../visible';

/** The columns that reach the step. A click adds one to the list at `place`, or takes it out. */
export function ColumnPicker({ place, refuse }: { place: Place; refuse?(column: Column): string | undefined }) {
  const { apply, columns } = useEditing();
  const names = itemsOf(place.node).map(nameOf);
  const available = new NameIndex(columns.map(({ name }) => name));
  const listed = names.map((name) => available.find(name));
  return (
    <fieldset class="chips" aria-label="Columns">
      {columns.map((column, at) => {
        const index = listed.indexOf(at);
        const refusal = index < 0 ? refuse?.(column) : undefined;
        const toggle = () =>
          apply(...(index < 0 ? setting(below(place, names.length), column.name) : [remove([...place.path, index])]));
        return (
          <button
            key={column.name}
            type="button"
            aria-pressed={index >= 0}
            disabled={refusal !== undefined}
            title={refusal ?? column.type}
            onClick={toggle}
          >
            {shortened(column.name)}
          </button>
        );
      })}
    </fieldset>
  );
}
