import type { Column } from '../../columns/column';
import { firstFit, type Parse } from '../masks/parse';
import { isoRewriter } from './as-iso';
import { epochParser } from './epoch';
import { isoParser } from './iso';
import { parseDateMask } from './mask';
import { maskParser } from './read-mask';
import { Zone } from './zone';

/** Text to an instant. */
export function dateParser(column: Column): Parse<bigint> {
  const { format, epoch, locale, timeZone, lenient = false } = column;
  if (epoch) return epochParser(column);
  if (format) return firstFit(format.map((source) => maskParser(parseDateMask(source, column), lenient)));
  const asIso = isoRewriter(locale);
  const parse = isoParser(Zone.of(timeZone), lenient);
  return firstFit([(text) => parse(asIso(text))]);
}
