// The parts of a job with a form each, identified by path: the job itself, an input, a table, `cat`, a step, the output.

import type { Point, Preview } from '../../authoring/preview/report';
import type { Column } from '../../columns/column';
import type { OptionPath } from '../../columns/errors';
import type { TreeNode } from '../../job/yaml/tree';
import { childOf, itemsOf, keysOf, nodeAt, textOf } from '../yaml/nodes';

export const isStep = (section: OptionPath): boolean => typeof section.at(-1) === 'number';

/** A table has the form of an input. */
export const readsFiles = ([key]: OptionPath): boolean => key === 'inputs' || key === 'tables';

export const stepNameOf = (step?: TreeNode): string | undefined => keysOf(step).find((key) => key !== 'label');

/** The section that shows the option at `path`. */
export function sectionOf(path: OptionPath): OptionPath {
  const [first, second, third, fourth] = path;
  if (readsFiles(path) && second !== undefined) return path.slice(0, third === 'steps' && isIndex(fourth) ? 4 : 2);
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
  if (readsFiles(section)) return { input: String(section[1]), isTable: section[0] === 'tables', step };
  return section[0] === 'steps' || section[0] === 'cat' ? { step } : undefined;
}

export function sectionAt({ input, isTable, step }: Point): OptionPath {
  const above = input === undefined ? [] : [isTable ? 'tables' : 'inputs', input];
  return step > 0 ? [...above, 'steps', step - 1] : input === undefined ? ['cat'] : above;
}

export const columnsAt = (
  preview: Preview | undefined,
  { input, isTable, step }: Point,
): readonly Column[] | undefined =>
  preview?.columns.find((at) => at.input === input && !at.isTable === !isTable && at.step === step)?.columns;

/** The columns that a section's options may name. */
export function columnsReaching(root: TreeNode | undefined, section: OptionPath, preview?: Preview): readonly Column[] {
  const point = pointAfter(section) ?? { step: itemsOf(childOf(root, 'steps')).length };
  return columnsAt(preview, { ...point, step: isStep(section) ? point.step - 1 : point.step }) ?? [];
}

/** The job's tables, each with the columns that its own steps leave. */
export function tablesOf(root: TreeNode | undefined, preview?: Preview): Map<string, readonly Column[]> {
  const columnsOf = (name: string) => preview?.columns.findLast((at) => at.isTable && at.input === name)?.columns;
  return new Map(keysOf(childOf(root, 'tables')).map((name) => [name, columnsOf(name) ?? []]));
}
