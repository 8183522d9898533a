import { concatFields } from './concat-fields';
import { mergeColumns } from './merge-columns';
import { selectValues } from './select-values';
import type { Step } from './step';

/** Every step, under the key that a job file gives it. */
export const STEPS = {
  selectValues,
  concatFields,
  mergeColumns,
} satisfies Record<string, Step>;

export type StepName = keyof typeof STEPS;
