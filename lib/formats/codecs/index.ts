import type { Codec } from './codec';
import { gzip } from './gzip';

const none: Codec = {
  name: 'plain',
  ending: '',
  seekable: true,
  concatenable: true,
  compressed: false,
  decode: (stored, range) => stored.chunks(range),
};

/** Every codec, under the name that `compression` gives it. */
export const CODECS = { none, gzip } satisfies Record<string, Codec>;

export type CodecName = keyof typeof CODECS;
export const CODEC_NAMES = Object.keys(CODECS) as CodecName[];

export const codecOfPath = (path: string): Codec =>
  Object.values(CODECS).find(({ ending }) => ending && path.toLowerCase().endsWith(ending)) ?? none;

/** `orders.csv` for `orders.csv.gz`. */
export const withoutCodecEnding = (path: string): string =>
  path.slice(0, path.length - codecOfPath(path).ending.length);
