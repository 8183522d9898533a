import { DATE_FUNCTIONS } from './dates';
import { nameOf, type ScalarFunction } from './function';
import { JSON_FUNCTIONS } from './json';
import { MASK_FUNCTIONS } from './masks';
import { CHOICE_FUNCTIONS, NUMBER_FUNCTIONS } from './numbers';
import { PATTERN_FUNCTIONS } from './patterns';
import { TEXT_FUNCTIONS } from './text';
/** Every function that takes one row, under the heading that the reference page gives it. */
export const FUNCTION_GROUPS: Readonly<Record<string, readonly ScalarFunction[]>> = {
  Text: TEXT_FUNCTIONS,
  Patterns: PATTERN_FUNCTIONS,
  JSON: JSON_FUNCTIONS,
  Numbers: NUMBER_FUNCTIONS,
  'Nulls and choices': CHOICE_FUNCTIONS,
  Dates: DATE_FUNCTIONS,
  Masks: MASK_FUNCTIONS,
};

export const FUNCTIONS = new Map(
  Object.values(FUNCTION_GROUPS).flatMap((group) => group.map((each) => [nameOf(each), each] as const)),
);
