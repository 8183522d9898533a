// Ends the requests to AWS that a function still has under way at its deadline, however deep in a run they were sent.
import { AsyncLocalStorage } from 'node:async_hooks';

const deadlines = new AsyncLocalStorage<AbortSignal>();

/** From `deadline` on, each request of `work` fails, whether it is under way or new. */
export async function requestsUntil<T>(deadline: Date, work: (ended: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), Number(deadline) - Date.now());
  try {
    return await deadlines.run(controller.signal, work, controller.signal);
  } finally {
    clearTimeout(timer);
  }
}

type Send = (command: unknown, options?: { abortSignal?: AbortSignal }) => Promise<unknown>;

/** Makes a client of the AWS SDK obey `requestsUntil`. */
export function heedingDeadlines<Client extends { send: unknown }>(client: Client): Client {
  const send = (client.send as Send).bind(client);
  const heeding: Send = (command, options) => {
    const signals = [deadlines.getStore(), options?.abortSignal].filter((signal) => signal !== undefined);
    return send(command, signals.length > 0 ? { ...options, abortSignal: AbortSignal.any(signals) } : options);
  };
  return Object.assign(client, { send: heeding });
}
