import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { childOf, isParameter, isWithin, keysOf, nameOf, textOf } from '../../yaml/nodes';
import { IconButton, Problems } from '../controls';
import { useEditing } from '../editing';
import { TextInput } from './inputs';
import { ObjectFields } from './object-fields';
import { below, labelOf, type NestingProps } from './place';

interface Props extends NestingProps {
  beside?: string;
  start: ComponentChildren;
  end: ComponentChildren;
}

/** A value such as `,` would be lost among the summary's own commas. */
const setOff = (value: string): string => (/^\W$|[, ]/.test(value) ? `"${value}"` : value);

/** A field entry: its name on one line, and its other options below that when asked for. */
export function Entry({ place, Field, beside, start, end }: Props) {
  const { problems } = useEditing();
  const { path, node, shape } = place;
  const onLine = beside ? ['name', beside] : ['name'];
  const isBare = node?.kind === 'scalar';
  const name = nameOf(node);
  const others = keysOf(node).filter((key) => !onLine.includes(key));
  const summary = others.map((key) => `${key} ${setOff(textOf(childOf(node, key)))}`.trim()).join(', ');

  const [isOpened, setOpened] = useState(!shape.hasShortForm && others.length === 0);
  const hidesProblem = problems.some(
    (problem) => isWithin(problem.path, path) && !onLine.includes(String(problem.path[path.length] ?? 'name')),
  );
  // Once open for a problem, it stays so while that is mended.
  if (hidesProblem && !isOpened) setOpened(true);
  const hasMore = shape.keys.length > onLine.length || others.length > 0;
  const mayBeList = isParameter(node) && typeof path.at(-1) === 'string';

  return (
    <>
      <div class="line">
        {start}
        <TextInput
          place={isBare ? { ...place, shape: shape.child('name') } : below(place, 'name')}
          label={labelOf(place)}
          namesColumn
          stays
        />
        {beside && <span class="muted">→</span>}
        {beside && <TextInput place={below(place, beside)} placeholder={name} label={`${beside} ${name}`} />}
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
      {isOpened && <ObjectFields place={place} without={onLine} Field={Field} />}
    </>
  );
}
