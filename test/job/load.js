import { JobError } from '../../lib/columns/errors';
import { fillInJob, parseJobFile } from '../../lib/job/job-file';

const BASE = { name: 'name: orders', inputs: 'inputs: { main: { path: in.csv } }', output: 'output: { path: out }' };

/** The given lines first, so that their numbers hold, and then the required keys that they lack. */
export function complete(text) {
  const lacking = Object.entries(BASE).filter(([key]) => !new RegExp(`^${key}:`, 'm').test(text));
  return [text, ...lacking.map(([, line]) => line), ''].join('\n');
}

export const resolveText = (text, call) =>
  fillInJob(parseJobFile(text), { now: new Date('2024-03-31T10:00:00Z'), ...call });

export const load = (text, call) => resolveText(complete(text), call);

/** The lines of the `JobError` that `action` throws. */
export function problemsFrom(action) {
  try {
    action();
  } catch (error) {
    if (error instanceof JobError) return error.message.split('\n');
    throw error;
  }
  throw new Error('no problem was found');
}

export const problems = (text, call) => problemsFrom(() => load(text, call));
