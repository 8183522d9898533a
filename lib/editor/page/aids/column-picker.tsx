import type { Column } from '../../../columns/column';
import { remove } from '../../yaml/edits';
import { itemsOf, nameOf } from '../../yaml/nodes';
import { useEditing } from '../editing';
import { below, type Place, setting } from '../form/place';
import { shortened } from '../visible';
import { isSameName } from './field-list';

/** The columns that reach the step. A click adds one to the list at `place`, or takes it out. */
export function ColumnPicker({ place, refuse }: { place: Place; refuse?(column: Column): string | undefined }) {
  const { apply, columns } = useEditing();
  const names = itemsOf(place.node).map(nameOf);
  const positionOf = (name: string) =>
    names.findIndex((one) => (columns.some((other) => other.name === one) ? one === name : isSameName(one, name)));
  return (
    <fieldset class="chips" aria-label="Columns">
      {columns.map((column) => {
        const index = positionOf(column.name);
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
