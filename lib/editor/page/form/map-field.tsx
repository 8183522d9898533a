import { remove, renameKey } from '../../yaml/edits';
import { keysOf } from '../../yaml/nodes';
import { AddButton, IconButton, Problems, useFocusLater } from '../controls';
import { useEditing } from '../editing';
import { blankOf } from '../shape';
import { KeyInput } from './inputs';
import { below, keyOf, type NestingProps, setting, unusedName } from './place';

/** Names of the user's own choosing, each with a value. */
export function MapField({ place, Field }: NestingProps) {
  const { apply } = useEditing();
  const { ref, focusLater } = useFocusLater<HTMLDivElement>();
  const keys = keysOf(place.node);

  function add(): void {
    focusLater(':scope > .line > .key');
    apply(...setting(below(place, unusedName('name', keys)), blankOf(place.shape.child())));
  }

  return (
    <div class="list" ref={ref}>
      {keys.map((key, index) => (
        <div key={index} class="line">
          <KeyInput name={key} rename={(to) => apply(renameKey([...place.path, key], to))} />
          <Field place={below(place, key)} />
          <IconButton icon="remove" label={`Remove ${key}`} onClick={() => apply(remove([...place.path, key]))} />
        </div>
      ))}
      <Problems at={place.path} />
      <div class="actions">
        <AddButton label={`Add to ${keyOf(place)}`} onClick={add}>
          Add
        </AddButton>
      </div>
    </div>
  );
}
