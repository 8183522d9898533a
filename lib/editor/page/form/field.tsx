// The control for any option, chosen by its shape. Containers get `Field` as a prop, to avoid circular imports.
import { isBlank } from '../../yaml/nodes';
import { Problems } from '../controls';
import { useHeldWhileTyping } from '../editing';
import type { Binding, FieldProps } from './binding';
import { ExpressionInput } from './expression-input';
import { ScalarInput } from './inputs';
import { ListField } from './list-field';
import { MapField } from './map-field';
import { ObjectFields } from './object-fields';

function containerFor({ node, shape }: Binding) {
  const kind = shape.kind === 'any' ? node?.kind : shape.kind;
  const holds = (wanted: string) => isBlank(node) || node?.kind === wanted;
  if (kind === 'list' && (holds('list') || shape.hasShortForm)) return ListField;
  if (kind === 'object' && holds('map')) return ObjectFields;
  return kind === 'map' && holds('map') ? MapField : undefined;
}

export function Field(props: FieldProps) {
  const { binding } = props;
  const { node, path } = binding;
  const Container = useHeldWhileTyping(path, containerFor(binding));
  if (Container) return <Container {...props} Field={Field} />;
  const isScalar = !node || node.kind === 'scalar';
  if (isScalar && binding.shape.isExpression) return <ExpressionInput binding={binding} />;
  return (
    <div class="scalar">
      {isScalar ? <ScalarInput binding={binding} /> : <span class="muted">A {node.kind}; see the YAML</span>}
      <Problems at={path} />
    </div>
  );
}
