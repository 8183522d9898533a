// Divides the pieces of an object among the parts of a multipart upload.
import { MAX_PARTS, MIN_PART_BYTES } from './s3-requests';
import { bytesIn, type ObjectRange, type Piece } from './storage';

/** A range that S3 copies, or pieces too small to copy, which are downloaded and uploaded together. */
export type UploadPart = ObjectRange | readonly Piece[];

const slice = (piece: Piece, from: number, to: number): Piece =>
  'range' in piece
    ? { object: piece.object, range: { start: piece.range.start + from, end: piece.range.start + to } }
    : piece.subarray(from, to);

/** Gives at most `MAX_PARTS` parts. All but the last have `minBytes` or more, and a copied range about `rangeBytes`. */
export function planParts(pieces: readonly Piece[], rangeBytes: number, minBytes = MIN_PART_BYTES): UploadPart[] {
  const parts: UploadPart[] = [];
  let [gathered, gatheredBytes]: [Piece[], number] = [[], 0];
  for (const piece of pieces) {
    const bytes = bytesIn(piece);
    for (let at = 0; at < bytes; ) {
      const left = bytes - at;
      const copies = gatheredBytes === 0 && left >= minBytes && 'range' in piece;
      const length = copies
        ? Math.ceil(left / Math.max(1, Math.floor(left / Math.max(rangeBytes, minBytes))))
        : Math.min(left, minBytes - gatheredBytes);
      const taken = slice(piece, at, at + length);
      at += length;
      if (copies) parts.push(taken as ObjectRange);
      else {
        gathered.push(taken);
        gatheredBytes += length;
      }
      if (gatheredBytes < minBytes) continue;
      parts.push(gathered);
      [gathered, gatheredBytes] = [[], 0];
    }
  }
  if (gatheredBytes > 0) parts.push(gathered);
  return parts.length > MAX_PARTS ? planParts(pieces, rangeBytes, 2 * minBytes) : parts;
}
