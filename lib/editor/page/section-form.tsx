import { useLayoutEffect, useRef } from 'preact/hooks';
import type { TreeNode } from '../../job/yaml/tree';
import { remove } from '../yaml/edits';
import { Help, Problems } from './controls';
import { useEditing } from './editing';
import { type Binding, bindChild } from './form/binding';
import { Field } from './form/field';
import { KeyInput, TextInput } from './form/inputs';
import { isStep, readsFiles, stepNameOf } from './sections';
import type { Shape } from './shape';
import { STEP_WIDGETS } from './widgets/index';

/** These have sections of their own, or nothing to choose. */
const ELSEWHERE = ['inputs', 'tables', 'cat', 'steps', 'output', 'version', '$schema'];

export function SectionForm({ root, shape }: { root?: TreeNode; shape: Shape }) {
  const { section, apply } = useEditing();
  const whole = section.reduce<Binding>(bindChild, { path: [], node: root, shape, prepare: [] });
  const step = isStep(section) ? stepNameOf(whole.node) : undefined;
  const options = step === undefined ? whole : { ...bindChild(whole, step), keepsEmpty: true };
  const name = step ?? String(section.at(-1) ?? 'job');
  const widgets = STEP_WIDGETS.get(step ?? '')?.options;
  const isNamed = readsFiles(section) && section.length === 2;
  const noun = section[0] === 'tables' ? 'table' : 'input';

  // Adding a step takes away the button that had the focus.
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => {
    if (document.activeElement === document.body) heading.current?.focus();
  }, []);

  return (
    <>
      <div class="heading">
        <h2 ref={heading} tabIndex={-1}>
          {isNamed ? noun : name}
        </h2>
        {isNamed && <KeyInput binding={whole} />}
        {isStep(section) && <TextInput binding={bindChild(whole, 'label')} placeholder="Add a label" />}
        {section.length > 1 && (
          <button type="button" class="quiet" onClick={() => apply(remove(section))}>
            Remove {isNamed ? noun : 'step'}
          </button>
        )}
      </div>
      <Help text={options.shape.help} />
      {step !== undefined && <Problems at={section} />}
      {step !== undefined && <Problems at={[...section, 'label']} />}
      <Field binding={options} widgets={widgets} without={step === undefined ? ELSEWHERE : []} />
    </>
  );
}
