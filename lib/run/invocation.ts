import { BusyError, OutOfTimeError, retryOnConflict, type Session } from '../commit/session';
import { asFolder } from '../job/paths/paths';
import type { Deployment, Outcome } from './deployment';

/** An execution's lease is hours long, and it mostly ends within minutes. */
const EXECUTION_WAIT_MS = 15 * 60_000;

/** Takes a step within a function's time, and again for as long as it finds itself outdated. */
export async function inFunction<T>(
  deployment: Deployment,
  deadline: Date,
  step: (session: Session) => Promise<T>,
): Promise<T | Outcome> {
  const msLeft = Number(deadline) - Date.now();
  const msToTidyUp = Math.min(Math.max(msLeft / 10, 1000), 30_000);
  if (msLeft <= msToTidyUp) return { kind: 'gaveUp' };
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(new OutOfTimeError()), msLeft - msToTidyUp);
  const { storage, emit, work } = deployment;
  const session = { storage, emit, work: asFolder(work), deadline: Number(deadline), signal: controller.signal };
  try {
    return await retryOnConflict(session, 0, () => step(session));
  } catch (error) {
    if (error instanceof BusyError)
      return { kind: 'busy', until: error.execution ? new Date(Date.now() + EXECUTION_WAIT_MS) : error.until };
    if (error instanceof OutOfTimeError) return { kind: 'gaveUp' };
    throw error;
  } finally {
    clearTimeout(timer);
  }
}
