import { addFields } from './add-fields';
import { compute } from './compute';
import { concatFields } from './concat-fields/step';
import { concatRows } from './concat-rows';
import { dedupe } from './dedupe';
import { fillDown } from './fill-down';
import { filter } from './filter/step';
import { groupRows } from './group-rows';
import { lookup } from './lookup/step';
import { mergeColumns } from './merge-columns';
import { replace } from './replace';
import { selectValues } from './select-values';
import { sort } from './sort';
import { splitField } from './split-field';
import type { Step } from './step';
import { unnest } from './unnest';
import { unpivot } from './unpivot';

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
  compute,
  lookup,
  groupRows,
  dedupe,
  splitField,
  unnest,
  unpivot,
  fillDown,
} satisfies Record<string, Step>;

export type StepName = keyof typeof STEPS;
