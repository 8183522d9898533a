import { setTimeout as sleep } from 'node:timers/promises';

export interface RetryPolicy {
  /** Whether to try again. `tries` counts the one that just failed; `waitedMs` adds up the pauses, before jitter. */
  readonly when: (error: unknown, tries: number, waitedMs: number) => boolean;
  readonly firstPauseMs: number;
  readonly signal?: AbortSignal;
}

const MAX_PAUSE_MS = 1000;

/** Calls `attempt` until it succeeds or the policy gives up, with exponential backoff and jitter. */
export async function retry<T>(attempt: () => T | Promise<T>, { when, firstPauseMs, signal }: RetryPolicy): Promise<T> {
  for (let tries = 1, waitedMs = 0; ; tries++) {
    signal?.throwIfAborted();
    try {
      return await attempt();
    } catch (error) {
      if (!when(error, tries, waitedMs)) throw error;
    }
    const pauseMs = Math.min(firstPauseMs * 2 ** (tries - 1), MAX_PAUSE_MS);
    await sleep(pauseMs * (0.5 + Math.random() / 2));
    waitedMs += pauseMs;
  }
}
