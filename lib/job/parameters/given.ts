// The values that a call gives to a job's parameters.
import { JobError, orJobError, type Problem, quote } from '../../columns/errors';
import { readFlag, readNumber } from '../options/scalars';
import { parseTree } from '../yaml/parse-tree';
import { type Json, toJson } from '../yaml/tree';
import { explainUndeclared, type Scope } from './substitution';

export interface GivenParameters {
  /** From a parameter file or from code, or the `params` of an earlier attempt. */
  readonly values?: Readonly<Record<string, unknown>>;
  /** From `--param` or a trigger. They win over `values`. */
  readonly texts?: Readonly<Record<string, string>>;
}

/** Reads a parameter file. Its problems carry that file's lines. */
export function parseParameterFile(text: string): Record<string, Json> {
  const values = parseData(text) ?? {};
  if (kindOf(values) === 'map') return values as Record<string, Json>;
  const message = 'a parameter file maps names to values, as in region: eu';
  throw new JobError([{ code: 'invalid-parameter', path: [], line: 1, message }]);
}

function parseData(text: string): Json {
  const { root, problems } = parseTree(text);
  if (problems.length > 0) throw new JobError(problems);
  return toJson(root);
}

function kindOf(value: Json) {
  if (Array.isArray(value)) return 'list';
  return typeof value === 'object' && value !== null ? 'map' : undefined;
}

/** Gives `text` the type of the default. With a null default, only its first character can tell. */
function typeText(text: string, fallback: Json): Json {
  const refuse = (why: string) => JobError.at([], 'invalid-parameter', `is given ${quote(text)}, ${why}`);
  const mustBe = (kind: string) => refuse(`but must be ${kind}, like its default; a default in quotes takes any text`);
  if (typeof fallback === 'number') {
    const value = readNumber(text);
    if (value === undefined) throw mustBe('a number');
    return toJson({ kind: 'scalar', value, text });
  }
  if (typeof fallback === 'boolean') {
    const value = readFlag(text);
    if (value === undefined) throw mustBe('true or false');
    return value;
  }
  const kind = kindOf(fallback);
  if (!kind && !(fallback === null && /^[[{]/.test(text))) return text;
  const value = orJobError(() => parseData(text));
  if (value instanceof JobError) throw refuse(`which is no sound list or map: ${value.problems[0]?.message}`);
  if (kind && kindOf(value) !== kind) throw mustBe(kind === 'list' ? 'a list such as [a, b]' : 'a map such as {a: b}');
  return value;
}

/** The value as a manifest stores it, so that the first attempt and a retry see the same. */
function asJson(value: unknown): Json {
  const keepDigits = (_: string, part: unknown) => (typeof part === 'bigint' ? String(part) : part);
  return JSON.parse(JSON.stringify(value, keepDigits) ?? 'null');
}

/** The defaults with the given values over them. One that is given wrongly is `undefined`; one not given stays null. */
export function applyGiven(defaults: Scope, { values = {}, texts = {} }: GivenParameters, problems: Problem[]) {
  const scope = new Map(defaults);
  for (const name of new Set([...Object.keys(values), ...Object.keys(texts)])) {
    const fallback = defaults.get(name);
    if (fallback === undefined) {
      const message = `a value is given, but ${explainUndeclared(name, defaults)}`;
      problems.push({ code: 'unknown-parameter', path: ['params'], message });
      continue;
    }
    try {
      const text = Object.hasOwn(texts, name) ? texts[name] : undefined;
      scope.set(name, text === undefined ? (asJson(values[name]) ?? fallback) : typeText(text, fallback));
    } catch (error) {
      if (!(error instanceof JobError)) throw error;
      problems.push(...error.problems.map((problem) => ({ ...problem, path: ['params', name] })));
      scope.set(name, undefined);
    }
  }
  return scope;
}
