// Which rows a step must see together. How a run is sharded, what disk it needs and when it is refused follow from this.

/** A column, by the name that the step's options give it. */
export interface KeyEntry {
  readonly name: string;
  readonly descending?: boolean;
  readonly ignoreCase?: boolean;
}

export type Distribution =
  /** Each row alone. With `drops`, far fewer rows may leave than came. */
  | { readonly kind: 'row'; readonly drops?: boolean }
  /** Each row alone, but with its line, its position in the stream or the values above it. */
  | { readonly kind: 'numbered' }
  /** Each run of rows with equal keys. The keys ascend. */
  | { readonly kind: 'adjacent'; readonly keys: readonly KeyEntry[] }
  /** All rows with equal keys, wherever they are. */
  | { readonly kind: 'grouped'; readonly keys: readonly KeyEntry[]; readonly unless?: string }
  /** All rows, in the order of their keys. */
  | { readonly kind: 'ordered'; readonly keys: readonly KeyEntry[] }
  /** All rows, in one process. Like `grouped`, it may say `unless` which options it would stream. */
  | { readonly kind: 'single'; readonly unless?: string };

/** Whether rows from anywhere in the input must meet. Such a step may hold all its rows, in memory or on disk. */
export const needsExchange = ({ kind }: Distribution): boolean =>
  kind === 'grouped' || kind === 'ordered' || kind === 'single';

export const holdsRows = (distribution: Distribution): boolean =>
  distribution.kind === 'adjacent' || needsExchange(distribution);
