import { readFlag } from '../../../job/options/scalars';
import { remove, setValue } from '../../yaml/edits';
import { textOf } from '../../yaml/nodes';
import { useEditing } from '../editing';
import { below, type Place, setting } from '../form/place';

/** The job finds a column whatever its case and the spaces around it. */
export const isSameName = (a: string, b: string): boolean => a.trim().toLowerCase() === b.trim().toLowerCase();

/** Get fields, and Minimal width where the list's owner writes text. `names` are those that the list has. */
export function FieldListAids({ place, names }: { place: Place; names: readonly string[] }) {
  const { apply, columns } = useEditing();
  const { owner } = place;
  const missing = columns.map(({ name }) => name).filter((name) => !names.some((one) => isSameName(one, name)));
  const width = owner?.shape.keys.includes('minimalWidth') ? below(owner, 'minimalWidth') : undefined;
  const isMinimal = readFlag(textOf(width?.node)) ?? false;

  function getFields(): void {
    if (names.length === 0) apply(...setting(place, missing));
    else
      apply(
        ...below(place, 0).prepare,
        ...missing.map((name, at) => setValue([...place.path, names.length + at], name)),
      );
  }

  return (
    <>
      <button
        type="button"
        title="Lists the columns that are not listed yet"
        disabled={missing.length === 0}
        onClick={getFields}
      >
        Get fields
      </button>
      {width && (
        <button
          type="button"
          title={width.shape.help}
          aria-pressed={isMinimal}
          onClick={() => apply(...(isMinimal ? [remove(width.path)] : setting(width, true)))}
        >
          Minimal width
        </button>
      )}
    </>
  );
}
