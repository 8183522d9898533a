import type { ComponentChildren } from 'preact';
import type { OptionPath } from '../../columns/errors';
import type { TreeNode } from '../../job/yaml/tree';
import { move, setValue } from '../yaml/edits';
import { childOf, isSame, isWithin, itemsOf, keysOf, nodeAt, textOf } from '../yaml/nodes';
import { AddButton } from './controls';
import { useEditing } from './editing';
import { unusedName } from './form/binding';
import { sectionOf, stepNameOf, titleOf } from './sections';
import { Sortable } from './sortable';

interface Props {
  root?: TreeNode;
  addTo(list: OptionPath): void;
}

function OutlineItem(props: { root?: TreeNode; at: OptionPath; detail?: string; grip?: ComponentChildren }) {
  const { section, select, problems } = useEditing();
  const { root, at, detail, grip } = props;
  const isCurrent = isSame(section, at);
  return (
    <div class="line outline-item" data-current={isCurrent}>
      <button type="button" aria-current={isCurrent} onClick={() => select(at)}>
        <span class="title">{titleOf(root, at)}</span>
        <span class="detail">{detail}</span>
      </button>
      {problems.some(({ path }) => path.length > 0 && isSame(sectionOf(path), at)) && (
        <span class="dot" role="img" aria-label="has a problem" />
      )}
      {grip}
    </div>
  );
}

function Steps({ root, list }: { root?: TreeNode; list: OptionPath }) {
  const { apply, select } = useEditing();
  const steps = itemsOf(nodeAt(root, list));
  const detailOf = (step?: TreeNode) => {
    const name = stepNameOf(step) ?? '';
    return childOf(step, 'label') ? name : textOf(nodeAt(step, [name, 'target']));
  };
  return (
    <Sortable
      items={steps}
      names={steps.map((_, index) => titleOf(root, [...list, index]))}
      onMove={(from, to) => apply(move(list, from, to)) && select([...list, to])}
    >
      {(index, grip) => <OutlineItem root={root} at={[...list, index]} detail={detailOf(steps[index])} grip={grip} />}
    </Sortable>
  );
}

/** The job in the order that rows flow. */
export function Outline({ root, addTo }: Props) {
  const { apply, select, section } = useEditing();
  const textAt = (...path: string[]) => textOf(nodeAt(root, path));

  function add(key: string, stem: string): void {
    const path = [key, unusedName(stem, keysOf(childOf(root, key)))];
    if (apply(setValue(path, { path: '' }))) select(path);
  }

  const filesUnder = (key: string) =>
    keysOf(childOf(root, key)).map((name) => (
      <div key={`${key} ${name}`}>
        <OutlineItem root={root} at={[key, name]} detail={textAt(key, name, 'path').replace(/.*\//, '')} />
        <div class="own-steps">
          <Steps root={root} list={[key, name, 'steps']} />
          {isWithin(section, [key, name]) && (
            <AddButton label="Add a step for each file" onClick={() => addTo([key, name, 'steps'])} />
          )}
        </div>
      </div>
    ));

  return (
    <>
      <OutlineItem root={root} at={[]} detail={textAt('name')} />
      <h2>Inputs</h2>
      {filesUnder('inputs')}
      <OutlineItem root={root} at={['cat']} detail={textAt('cat', 'mode')} />
      <AddButton label="Add an input" onClick={() => add('inputs', 'input')} />
      <h2>Tables</h2>
      {filesUnder('tables')}
      <AddButton label="Add a table" onClick={() => add('tables', 'table')} />
      <h2>Steps</h2>
      <Steps root={root} list={['steps']} />
      <AddButton label="Add a step" onClick={() => addTo(['steps'])} />
      <h2>Parts</h2>
      <OutlineItem root={root} at={['output']} detail={textAt('output', 'path')} />
    </>
  );
}
