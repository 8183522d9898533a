import { addFields } from './add-fields/step';
import { concatFields } from './concat-fields/step';
import { concatRows } from './concat-rows/step';
import { filter } from './filter/step';
import { mergeColumns } from './merge-columns';
import { replace } from './replace';
import { selectValues } from './select-values';
import { sort } from './sort';
import type { Step } from './step';

/** Every step, under the key that a job file gives it. */
export const STEPS = {
  selectValues,
  concatFields,
  concatRows,
  mergeColumns,
  sort,
  addFields,
  filter,
  replace,
} satisfies Record<string, Step>;

export type StepName = keyof typeof STEPS;
