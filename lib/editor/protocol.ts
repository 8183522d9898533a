// What the page and its server say to each other, as JSON.

import type { Point, Preview } from '../authoring/preview/report';
import type { Problem } from '../columns/errors';

export interface Saved {
  readonly text: string;
  /** A hash of the file's bytes. A save names the version that it replaces. */
  readonly version: string;
}

export interface Opened extends Saved {
  readonly path: string;
}

export interface Question {
  readonly text: string;
  readonly after?: Point;
}

export interface Answer {
  /** Each with its line. */
  readonly problems: readonly Problem[];
  /** Of as much of the job as has no problem. */
  readonly preview?: Preview;
  /** Why the input cannot be read, or would fail a run. */
  readonly failure?: string;
  /** A bad row stops a run. */
  readonly stopsAtBadRow?: boolean;
}

/** The status of a save that was refused because the file changed on disk. */
export const CONFLICT = 409;
