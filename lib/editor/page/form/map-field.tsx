import { remove, renameKey } from '../../yaml/edits';
import { keysOf } from '../../yaml/nodes';
import { AddButton, IconButton, Problems, useFocusLater } from '../controls';
import { useEditing } from '../editing';
import { blankOf } from '../shape';
import { assign, bindChild, keyOf, type NestingProps, unusedName } from './binding';
import { KeyInput } from './inputs';

/** A map whose keys the user chooses. */
export function MapField({ binding, Field }: NestingProps) {
  const { apply } = useEditing();
  const { ref, focusLater } = useFocusLater<HTMLDivElement>();
  const keys = keysOf(binding.node);

  function add(): void {
    focusLater(':scope > .line > .key');
    apply(assign(bindChild(binding, unusedName('name', keys)), blankOf(binding.shape.child())));
  }

  return (
    <div class="list" ref={ref}>
      {keys.map((key, index) => (
        <div key={index} class="line">
          <KeyInput name={key} rename={(to) => apply(renameKey([...binding.path, key], to))} />
          <Field binding={bindChild(binding, key)} />
          <IconButton icon="remove" label={`Remove ${key}`} onClick={() => apply(remove([...binding.path, key]))} />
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
