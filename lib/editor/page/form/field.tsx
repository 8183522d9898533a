// The control for any option, chosen by its shape. Containers get `Field` as a prop, to avoid circular imports.
import { isBlank } from '../../yaml/nodes';
import { Problems } from '../controls';
import type { FieldProps } from './binding';
import { ScalarInput } from './inputs';
import { ListField } from './list-field';
import { MapField } from './map-field';
import { ObjectFields } from './object-fields';

export function Field(props: FieldProps) {
  const { binding } = props;
  const { node, shape, path } = binding;
  const kind = shape.kind === 'any' ? node?.kind : shape.kind;
  const holds = (wanted: string) => isBlank(node) || node?.kind === wanted;
  if (kind === 'list' && (holds('list') || shape.hasShortForm)) return <ListField {...props} Field={Field} />;
  if (kind === 'object' && holds('map')) return <ObjectFields {...props} Field={Field} />;
  if (kind === 'map' && holds('map')) return <MapField {...props} Field={Field} />;
  return (
    <div class="scalar">
      {holds('scalar') ? <ScalarInput binding={binding} /> : <span class="muted">A {node?.kind}; see the YAML</span>}
      <Problems at={path} />
    </div>
  );
}
