import { remove } from '../../yaml/edits';
import { traitsOfKey } from '../../yaml/identity';
import { keysOf } from '../../yaml/nodes';
import { AddButton, IconButton, Problems, useFocusLater, useItemKeys } from '../controls';
import { useEditing } from '../editing';
import { blankOf } from '../shape';
import { assign, bindChild, keyOf, type NestingProps, unusedName } from './binding';
import { KeyInput } from './inputs';

/** A map whose keys the user chooses. */
export function MapField({ binding, Field }: NestingProps) {
  const { apply } = useEditing();
  const { ref, focusLater } = useFocusLater<HTMLDivElement>();
  const keys = keysOf(binding.node);
  const itemKeys = useItemKeys(keys.map(traitsOfKey));

  function add(): void {
    focusLater(':scope > .line > .key');
    apply(assign(bindChild(binding, unusedName('name', keys)), blankOf(binding.shape.child())));
  }

  function drop(key: string, index: number): void {
    focusLater(`:scope > .line:nth-child(-n + ${index + 1}) > button:last-child`, ':scope > .actions > .add');
    apply(remove([...binding.path, key]));
  }

  return (
    <div class="list" ref={ref}>
      {keys.map((key, index) => (
        <div key={itemKeys[index]} class="line">
          <KeyInput binding={bindChild(binding, key)} />
          <Field binding={bindChild(binding, key)} />
          <IconButton icon="remove" label={`Remove ${key}`} onClick={() => drop(key, index)} />
        </div>
      ))}
      <Problems at={binding.path} />
      <div class="actions">
        <AddButton label={`Add to ${keyOf(binding)}`} onClick={add}>
          Add
        </AddButton>
      </div>
    </div>
  );
}
