import type { OptionPath } from '../../columns/errors';
import { nearest } from '../../columns/names';
import { STEPS } from '../../steps/index';
import type { MapNode } from '../yaml/tree';
import { COMMA_ENDS_VALUE, isStrayKey } from '../yaml/typos';

/** Why `key` does not belong in the map at `path`, and the key that was likely meant. */
export function explainUnknownKey(map: MapNode, key: string, known: readonly string[], path: OptionPath) {
  const inStep = path.at(-2) === 'steps' && typeof path.at(-1) === 'number';
  const step = inStep ? [...map.entries.keys()].find((other) => Object.hasOwn(STEPS, other)) : undefined;
  const noun = inStep && !step ? 'step' : 'key';
  const meant = nearest(key, known);
  if (meant !== undefined) return { message: `is an unknown ${noun}; did you mean ${meant}?`, meant };
  if (step) return { message: `is an unknown key; if it is an option of ${step}, indent it below that` };
  const value = map.entries.get(key);
  if (map.flow && value && isStrayKey(value)) return { message: `is an unknown key; ${COMMA_ENDS_VALUE}` };
  const listed = inStep ? Object.keys(STEPS) : known;
  return { message: `is an unknown ${noun}; the ${noun}s here are ${listed.join(', ')}` };
}
