import { useLayoutEffect, useRef } from 'preact/hooks';
import type { OptionPath } from '../../columns/errors';
import type { TreeNode } from '../../job/yaml/tree';
import { setValue } from '../yaml/edits';
import { itemsOf, nodeAt } from '../yaml/nodes';
import { Help } from './controls';
import { useEditing } from './editing';
import { blankOf, type Shape } from './shape';
import { STEP_WIDGETS } from './widgets/index';

export function StepPicker({ root, list, shape }: { root?: TreeNode; list: OptionPath; shape: Shape }) {
  const { apply, select, section } = useEditing();
  const choices = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => choices.current?.querySelector('button')?.focus(), []);

  function add(name: string): void {
    const path = [...list, itemsOf(nodeAt(root, list)).length];
    if (apply(setValue(path, { [name]: STEP_WIDGETS.get(name)?.initial ?? blankOf(shape.child(name)) }))) select(path);
  }

  return (
    <>
      <div class="heading">
        <h2>Add a step</h2>
        <button type="button" class="quiet" onClick={() => select(section)}>
          Cancel
        </button>
      </div>
      <div class="step-choices" ref={choices}>
        {shape.keys
          .filter((name) => name !== 'label')
          .map((name) => (
            <button key={name} type="button" aria-label={name} onClick={() => add(name)}>
              <strong>{name}</strong>
              <Help text={shape.child(name).help} />
            </button>
          ))}
      </div>
    </>
  );
}
