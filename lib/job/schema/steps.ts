import * as z from 'zod';
import type { Distribution } from '../../steps/distribution';
import { STEPS, type StepName } from '../../steps/index';
import type { Step } from '../../steps/step';

export interface JobStep {
  readonly name: StepName;
  readonly label?: string;
  /** Parsed by that step's own schema. */
  readonly options: unknown;
}

const steps = Object.entries<Step>(STEPS);

/** One entry of `steps`: a step's name as the key of its options, and perhaps a label. */
const stepEntry = z
  .strictObject({
    ...Object.fromEntries(steps.map(([name, step]) => [name, step.options.optional().describe(step.summary)])),
    label: z.string().min(1).optional().describe('A unique name for this step, which messages and previews use.'),
  })
  .transform(({ label, ...rest }, context): JobStep => {
    const given = Object.entries(rest).filter(([, options]) => options !== undefined);
    const [first] = given;
    if (first && given.length === 1) return { name: first[0] as StepName, label, options: first[1] };
    const message = first
      ? `holds ${given.map(([name]) => name).join(' and ')}; start each step with its own dash`
      : `names no step; the steps are ${Object.keys(STEPS).join(', ')}`;
    context.addIssue({ code: 'custom', message });
    return z.NEVER;
  });

export const stepList = z.array(stepEntry).default([]);

export const stepOf = ({ name }: JobStep): Step => STEPS[name];

export const distributionOf = (step: JobStep): Distribution => stepOf(step).distribution(step.options);
