import pMap from 'p-map';
import { type Move, REQUESTS_AT_ONCE } from '../../storage/storage';
import type { Worker } from './workplace';

/** Publishes some of a decided run's parts. One that an earlier try put in place is not copied, and announced, again. */
export async function moveTask(moves: readonly Move[], { storage }: Worker): Promise<number> {
  await pMap(moves, (move) => storage.move({ ...move, resumed: true }), { concurrency: REQUESTS_AT_ONCE });
  return moves.length;
}
