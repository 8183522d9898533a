import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { childOf, isParameter, isWithin, keysOf, nameOf, textOf } from '../../yaml/nodes';
import { IconButton, Problems } from '../controls';
import { useEditing } from '../editing';
import { bindChild, labelOf, type NestingProps } from './binding';
import { ExpressionInput } from './expression-input';
import { TextInput } from './inputs';
import { ObjectFields } from './object-fields';

interface Props extends NestingProps {
  beside?: string;
  start: ComponentChildren;
  end: ComponentChildren;
}

/** A value such as `,` would be lost among the summary's own commas. */
const quoteIfUnclear = (value: string): string => (/^\W$|[, ]/.test(value) ? `"${value}"` : value);

/** A field entry: its name on one line, then its expression if it has one, and its other options below that when asked for. */
export function Entry({ binding, Field, beside, start, end }: Props) {
  const { problems, isStale } = useEditing();
  const { path, node, shape } = binding;
  const onLine = beside ? ['name', beside] : ['name'];
  const expression = shape.keys.find((key) => shape.child(key).isExpression);
  const inView = expression ? [...onLine, expression] : onLine;
  const isBare = node?.kind === 'scalar';
  const name = nameOf(node);
  const others = keysOf(node).filter((key) => !inView.includes(key));
  const summary = others.map((key) => `${key} ${quoteIfUnclear(textOf(childOf(node, key)))}`.trim()).join(', ');

  const [isOpened, setOpened] = useState(!shape.hasShortForm && !expression && others.length === 0);
  const hidesProblem = problems.some(
    (problem) => isWithin(problem.path, path) && !inView.includes(String(problem.path[path.length] ?? 'name')),
  );
  // Opens to show a problem, and stays open while the user fixes it. A stale one may be a neighbour's.
  if (hidesProblem && !isOpened && !isStale) setOpened(true);
  const hasMore = shape.keys.length > inView.length || others.length > 0;
  const nameBinding = isBare ? { ...binding, shape: shape.child('name') } : bindChild(binding, 'name');
  const mayBeList = isParameter(node) && typeof path.at(-1) === 'string';

  return (
    <>
      <div class="line">
        {start}
        <TextInput
          binding={{ ...nameBinding, keepsEmpty: true }}
          label={labelOf(binding)}
          placeholder={expression && 'The name of the column'}
          namesColumn
        />
        {beside && <span class="muted">→</span>}
        {beside && <TextInput binding={bindChild(binding, beside)} placeholder={name} label={`${beside} ${name}`} />}
        {summary && !isOpened && <span class="summary">{summary}</span>}
        {hasMore && !mayBeList && (
          <IconButton
            icon="more"
            label={`Options of ${name}`}
            expanded={isOpened}
            onClick={() => setOpened(!isOpened)}
          />
        )}
        {end}
      </div>
      <Problems at={path} />
      {onLine.map((key) => (
        <Problems key={key} at={[...path, key]} />
      ))}
      {expression && (
        <ExpressionInput
          binding={{ ...bindChild(binding, expression), keepsEmpty: true }}
          label={`${expression} ${name}`.trim()}
        />
      )}
      {isOpened && <ObjectFields binding={binding} without={inView} Field={Field} />}
    </>
  );
}
