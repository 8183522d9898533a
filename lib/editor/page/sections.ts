// The parts of a job with a form each, identified by path: the job itself, an input, `cat`, a step, the output.

import type { Point, Preview } from '../../authoring/preview/report';
import type { Column } from '../../columns/column';
import type { OptionPath } from '../../columns/errors';
import type { TreeNode } from '../../job/yaml/tree';
import { childOf, itemsOf, keysOf, nodeAt, textOf } from '../yaml/nodes';

export const isStep = (section: OptionPath): boolean => typeof section.at(-1) === 'number';

export const stepNameOf = (step?: TreeNode): string | undefined => keysOf(step).find((key) => key !== 'label');

/** The section that shows the option at `path`. */
export function sectionOf(path: OptionPath): OptionPath {
  const [first, second, third, fourth] = path;
  if (first === 'inputs' && second !== undefined) return path.slice(0, third === 'steps' && isIndex(fourth) ? 4 : 2);
  if (first === 'steps' && isIndex(second)) return path.slice(0, 2);
  return first === 'cat' || first === 'output' ? [first] : [];
}

const isIndex = (key: unknown) => typeof key === 'number';

/** Where the page opens: at the first step or, in a new job, at the rows as they are read. */
export function firstSection(root: TreeNode | undefined): OptionPath {
  if (itemsOf(childOf(root, 'steps')).length > 0) return ['steps', 0];
  const [input] = keysOf(childOf(root, 'inputs'));
  return input === undefined ? [] : ['inputs', input];
}

/** The section, if the job still has it, or else the nearest one. */
export function nearestSection(root: TreeNode | undefined, section: OptionPath): OptionPath {
  if (section.length < 2 || nodeAt(root, section)) return section;
  const list = section.slice(0, -1);
  const count = itemsOf(nodeAt(root, list)).length;
  return count > 0 ? [...list, count - 1] : nearestSection(root, sectionOf(list));
}

export function titleOf(root: TreeNode | undefined, section: OptionPath): string {
  if (!isStep(section)) return String(section.at(-1) ?? 'job');
  const step = nodeAt(root, section);
  return textOf(childOf(step, 'label')) || (stepNameOf(step) ?? 'step');
}

/** The point to preview for a section. Undefined means after the last step. */
export function pointAfter(section: OptionPath): Point | undefined {
  const step = isStep(section) ? Number(section.at(-1)) + 1 : 0;
  if (section[0] === 'inputs') return { input: String(section[1]), step };
  return section[0] === 'steps' || section[0] === 'cat' ? { step } : undefined;
}

export function sectionAt({ input, step }: Point): OptionPath {
  const above = input === undefined ? [] : ['inputs', input];
  return step > 0 ? [...above, 'steps', step - 1] : input === undefined ? ['cat'] : above;
}

export const columnsAt = (preview: Preview | undefined, { input, step }: Point): readonly Column[] | undefined =>
  preview?.columns.find((at) => at.input === input && at.step === step)?.columns;

/** The columns that a section's options may name. */
export function columnsReaching(root: TreeNode | undefined, section: OptionPath, preview?: Preview): readonly Column[] {
  const { input, step } = pointAfter(section) ?? { step: itemsOf(childOf(root, 'steps')).length };
  return columnsAt(preview, { input, step: isStep(section) ? step - 1 : step }) ?? [];
}
