import type { Json } from '../../../job/yaml/tree';

const essence = (name: string) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/**
 * A `select` list that yields the columns of a header line. A target takes the one source whose name has the same
 * letters and digits. Any other is left for the user to choose.
 */
export function matchTargets(header: string, sources: readonly string[]): Json[] {
  const targets = header.split(/[,;|\t]/).map((name) => name.trim().replace(/^"(.*)"$/, '$1'));
  return targets.filter(Boolean).map((rename) => {
    if (sources.includes(rename)) return rename;
    const [name = '', rival] = sources.filter((source) => essence(source) === essence(rename));
    return { name: rival === undefined ? name : '', rename };
  });
}
