import type { Step } from './step';

/** Every step, under the key that a job file gives it. */
export const STEPS = {} satisfies Record<string, Step>;

export type StepName = keyof typeof STEPS;
