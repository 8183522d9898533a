import type { ComponentType } from 'preact';
import type { OptionPath } from '../../../columns/errors';
import type { Json, TreeNode } from '../../../job/yaml/tree';
import { type Edit, setValue, wrap } from '../../yaml/edits';
import { childOf, isBlank } from '../../yaml/nodes';
import type { Shape } from '../shape';

/** An option, given or not. */
export interface Place {
  readonly path: OptionPath;
  readonly node: TreeNode | undefined;
  readonly shape: Shape;
  /** What holds it. */
  readonly owner?: Place;
  /** Edits that must come before it is set, such as turning a bare name into a field entry. */
  readonly prepare: readonly Edit[];
}

/** Controls that take the place of the plain ones for some of an object's options. */
export type Aids = Readonly<Record<string, ComponentType<{ place: Place }>>>;

export function below(owner: Place, key: string | number): Place {
  const { path, node, shape, prepare } = owner;
  const isShort = shape.hasShortForm && !isBlank(node) && node?.kind !== (shape.kind === 'list' ? 'list' : 'map');
  return {
    owner,
    path: [...path, key],
    node: childOf(node, key),
    shape: shape.child(key),
    prepare: isShort ? [...prepare, wrap(path, shape.kind === 'list' ? undefined : 'name')] : prepare,
  };
}

export const setting = ({ path, prepare }: Place, value: Json): Edit[] => [...prepare, setValue(path, value)];

export const keyOf = ({ path }: Place): string => String(path.findLast((key) => typeof key === 'string'));

export function labelOf(place: Place): string {
  const last = place.path.at(-1);
  return typeof last === 'number' ? `${keyOf(place)} ${last + 1}` : keyOf(place);
}

export function unusedName(stem: string, taken: readonly string[]): string {
  let count = taken.length + 1;
  while (taken.includes(`${stem}${count}`)) count++;
  return `${stem}${count}`;
}

export interface FieldProps {
  place: Place;
  aids?: Aids;
  /** Options that are shown elsewhere. */
  without?: readonly string[];
}

export interface NestingProps extends FieldProps {
  Field: ComponentType<FieldProps>;
}
