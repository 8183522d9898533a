import { useState } from 'preact/hooks';
import { remove } from '../../yaml/edits';
import { childOf, isWithin, keysOf } from '../../yaml/nodes';
import { Help, IconButton, Problems, useFocusLater } from '../controls';
import { useEditing } from '../editing';
import { below, type NestingProps, setting } from './place';

/** The options that are given or needed, and a button for each of the others. */
export function ObjectFields({ place, aids = {}, without = [], Field }: NestingProps) {
  const { apply, problems } = useEditing();
  const { path, node, shape } = place;
  // An option stays in view while it is empty.
  const [opened, setOpened] = useState<readonly string[]>([]);
  const { ref, focusLater } = useFocusLater<HTMLDivElement>();

  const keys = [...new Set([...shape.keys, ...keysOf(node)])].filter((key) => !without.includes(key));
  const aidOf = (key: string) => (Object.hasOwn(aids, key) ? aids[key] : undefined);
  const hintOf = (key: string) => shape.child(key).help?.replaceAll('`', '');
  const isFixed = (key: string) => shape.required.includes(key) || aidOf(key) !== undefined;
  const isShown = (key: string) =>
    isFixed(key) ||
    opened.includes(key) ||
    childOf(node, key) !== undefined ||
    problems.some((problem) => isWithin(problem.path, [...path, key]));

  function open(key: string): void {
    const option = below(place, key);
    if (option.shape.kind === 'flag') apply(...setting(option, !option.shape.fallback));
    setOpened([...opened, key]);
    focusLater(`:scope > [data-key="${key}"] > .control :is(input, select, button)`);
  }

  function close(key: string): void {
    if (childOf(node, key)) apply(remove([...path, key]));
    setOpened(opened.filter((one) => one !== key));
    focusLater(`:scope > .offers > [data-key="${CSS.escape(key)}"]`);
  }

  return (
    <div class="options" ref={ref}>
      {!without.includes('name') && path.length > 0 && <Problems at={path} />}
      {keys.filter(isShown).map((key) => {
        const option = below(place, key);
        const Aid = aidOf(key);
        return (
          <div
            key={key}
            class="option"
            data-key={key}
            onInput={() => opened.includes(key) || setOpened([...opened, key])}
          >
            <span class="name" title={hintOf(key)}>
              {key}
            </span>
            <div class="control">
              {Aid ? <Aid place={option} /> : <Field place={option} />}
              <Help text={option.shape.help} />
            </div>
            {!isFixed(key) && <IconButton icon="unset" label={`Leave out ${key}`} onClick={() => close(key)} />}
          </div>
        );
      })}
      <div class="offers">
        {keys
          .filter((key) => !isShown(key))
          .map((key) => (
            <button
              key={key}
              type="button"
              data-key={key}
              aria-label={`Set ${key}`}
              title={hintOf(key)}
              onClick={() => open(key)}
            >
              {key}
            </button>
          ))}
      </div>
    </div>
  );
}
