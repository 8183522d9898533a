import { concatFields } from './concat-fields';
import { concatRows } from './concat-rows';
import { mergeColumns } from './merge-columns';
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
} satisfies Record<string, Step>;

export type StepName = keyof typeof STEPS;
