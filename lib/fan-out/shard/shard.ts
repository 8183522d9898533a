// What a shard is asked to read, and what it reports.
import type { RowOrigin } from '../../columns/batch';
import type { CountedWarning } from '../../columns/warnings';
import type { RowCounts } from '../../engine/counts';
import type { Position, Span, Trailer } from '../../formats/input-format';
import type { FileTotals } from '../../plan/control-totals';
import type { StreamPosition } from '../../steps/step';
import type { PinnedObject } from '../../storage/storage';
import type { StoredFailure } from '../rounds/stored-failure';
import type { PlannedTask } from '../survey/worker-plan';
import type { StagedRows } from './row-index';

/** Between two shards: at the top of a file, or `within` it. */
export interface Boundary {
  readonly file: number;
  readonly within?: Span['from'];
}

/** The stream that a step sees: the whole run's, or that of the file at this position. */
export type Scope = 'run' | number;

/** By scope and step. A step that has seen no row has no entry. */
export type Positions = Readonly<Record<`${Scope}/${number}`, StreamPosition>>;

export interface ShardTask extends PlannedTask {
  readonly from: Boundary;
  readonly to: Boundary;
  /** The steps' assumed positions at `from`. */
  readonly positions: Positions;
  readonly isLast: boolean;
  /** Only counts lines and rows and looks at keys, for a later pass to start from. */
  readonly counting: boolean;
  readonly shardBytes: number;
}

export interface GroupKey {
  readonly scope: Scope;
  /** In hex, which keeps the order of the bytes. */
  readonly key: string;
}

export interface GroupEnds {
  readonly first: GroupKey;
  readonly last: GroupKey;
  /** Where the second group starts. */
  readonly second?: RowOrigin & Position;
}

/** Lines in the first file count on from `began`, whose own line may have been a guess. */
export interface ShardReport {
  /** In the first file, and in the last. */
  readonly began?: Position;
  readonly ended?: Position;
  /** The steps' positions at the end. */
  readonly positions: Positions;
  readonly groups?: GroupEnds;
  readonly rows: RowCounts;
  readonly inputRows: readonly number[];
  readonly warnings: readonly CountedWarning[];
  /** What was read of a file that began in an earlier shard, up to its trailer if that was reached. */
  readonly head?: { readonly totals: FileTotals; readonly trailer?: Trailer };
  /** What was read of the last file. */
  readonly tail?: FileTotals;
  readonly staged?: StagedRows;
  /** Bad rows as JSON Lines, in the order that they were found. */
  readonly rejects?: PinnedObject;
  readonly failure?: StoredFailure;
}

/** Corrects a shard's line numbers: add `lines` to those in `file`. */
export interface Shift {
  readonly file: number;
  readonly lines: number;
}

export const shifted = <T extends RowOrigin>(origin: T, { file, lines }: Shift): T =>
  origin.file === file ? { ...origin, line: origin.line + lines } : origin;

export function shiftedFailure(failure: StoredFailure, shift: Shift): StoredFailure {
  const { file, location } = failure;
  if (file !== shift.file || location.line === undefined) return failure;
  return { ...failure, location: { ...location, line: location.line + shift.lines } };
}

/** The positions of the files that lie, whole or in part, between two boundaries. */
export const filesBetween = (from: Boundary, to: Boundary): number[] =>
  Array.from({ length: to.file - from.file + (to.within ? 1 : 0) }, (_, index) => from.file + index);

/** A range of the input, which ends where the next begins. */
export interface Shard {
  from: Boundary;
  /** Roughly, in bytes of text. */
  work: number;
  /** Its latest pass, unless its boundaries have moved since. */
  pass?: { readonly task: ShardTask; readonly report: ShardReport };
}
