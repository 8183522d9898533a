/** `end` is excluded. */
export interface ByteRange {
  readonly start: number;
  readonly end: number;
}

/** One input file's bytes. */
export interface Source {
  readonly path: string;
  /** As stored. */
  readonly size: number;
  /** Whether `chunks` takes a range. If not, the file can only be read from its start. */
  readonly seekable: boolean;
  /** A chunk is valid until the next is pulled. */
  chunks(range?: ByteRange): AsyncIterable<Uint8Array>;
}
