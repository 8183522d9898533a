// Walks a file's tree beside its schema: fills in parameters, reads each value as the kind that its option wants,
// and reports what is misplaced or misspelt. The schema then checks the rest.

import * as z from 'zod';
import type { ErrorCode } from '../../columns/codes';
import { JobError, type OptionPath, orJobError, type Problem, quote } from '../../columns/errors';
import { nearest } from '../../columns/names';
import { takesExpression, WithParameters } from '../../expressions/option';
import { STEPS } from '../../steps/index';
import { type ParameterUse, type Scope, substitute, WHOLE_REFERENCE } from '../parameters/substitution';
import { describeForms, type Form, findForm, formsOf, type Schema } from '../schema/forms';
import { fromJson, type Json, MAX_SIZE, type MapNode, ownSize, type TreeNode, toJson } from '../yaml/tree';
import { COMMA_ENDS_VALUE, isStrayKey, likelyTypoInCollection } from '../yaml/typos';
import { readScalar } from './scalars';
import { describeIssue, problemsOf } from './zod-problems';

/** Stands for a value that is wrong or not yet known. No schema takes it, so no rule builds on it. */
const UNUSABLE = Symbol('unusable');

/** Past this many, nobody reads on, and each costs memory. */
const MAX_PROBLEMS = 1000;

const keyOf = (path: OptionPath): string => JSON.stringify(path);
const ancestry = (path: OptionPath): string[] => [[], ...path.map((_, i) => path.slice(0, i + 1))].map(keyOf);

export class OptionReader {
  readonly problems: Problem[] = [];
  readonly uses: ParameterUse[] = [];
  /** Paths already dealt with. The schema's issues at or below them are dropped. */
  private readonly reported = new Set<string>();
  /** Maps with an unknown key, which is the likely cause of whatever they lack. */
  private readonly misspelt = new Set<string>();
  private readonly parameterAt = new Map<string, string>();
  private size = 0;

  /** The parsed option, if it is valid and wholly known. With no scope, `${name}` is just text. */
  parse<S extends Schema>(schema: S, node: TreeNode | undefined, path: OptionPath, scope?: Scope) {
    const value = node && this.read(node, schema, path, scope);
    if (this.problems.length > MAX_PROBLEMS) return undefined;
    // Compiling a parser for each object costs more than it saves on one use.
    const result = z.safeParse(schema, value, { error: describeIssue, jitless: true });
    for (const problem of problemsOf(result.error?.issues ?? [], path)) {
      const explained = ancestry(problem.path).some((key) => this.reported.has(key));
      if (!explained && !this.misspelt.has(keyOf(problem.path)))
        this.report(problem.path, problem.code, problem.message);
    }
    return result.data;
  }

  private report(path: OptionPath, code: ErrorCode, message: string): void {
    if (this.problems.length === MAX_PROBLEMS) {
      this.problems.push({ code: 'limit', path, message: 'has further problems from here on; fix those above' });
    }
    if (this.problems.length > MAX_PROBLEMS) return;
    const parameter = this.parameterAbove(path);
    const source = parameter ? ` (from the parameter ${quote(parameter)})` : '';
    this.problems.push({ code, path, message: message + source });
  }

  /** The parameter that gave this option, or one that holds it. */
  private parameterAbove(path: OptionPath): string | undefined {
    return ancestry(path).flatMap((key) => this.parameterAt.get(key) ?? [])[0];
  }

  private giveUp(path: OptionPath, ...problems: Pick<Problem, 'code' | 'message'>[]): typeof UNUSABLE {
    for (const { code, message } of problems) this.report(path, code, message);
    this.reported.add(keyOf(path));
    return UNUSABLE;
  }

  private read(node: TreeNode, schema: Schema, path: OptionPath, scope?: Scope): unknown {
    if (this.problems.length > MAX_PROBLEMS) return UNUSABLE;
    const forms = formsOf(schema);
    const isExpression = takesExpression(forms);
    if (scope && node.kind === 'scalar' && node.text.includes('${')) {
      if (isExpression && !WHOLE_REFERENCE.test(node.text)) return this.withParameters(node.text, path, scope);
      if (isExpression) this.uses.push({ name: node.text.slice(2, -1), path, isCode: true });
      const value = this.fillIn(node.text, path, scope);
      // A parameter's value is data, so it is read with no scope.
      return value === UNUSABLE ? value : this.read(fromJson(value), schema, path);
    }
    if (!scope) this.grow(ownSize(node), path);
    const holder = isExpression && this.parameterAbove(path.slice(0, -1));
    if (holder) this.uses.push({ name: holder, path, isCode: true });
    if (findForm(forms, 'unknown')) return toJson(node);
    if (node.kind === 'list') {
      const element = findForm(forms, 'array')?.element;
      if (!element) return this.wrongKind(node, forms, path);
      return node.items.map((item, index) => this.read(item, element, [...path, index], scope));
    }
    if (node.kind === 'map') return this.readMap(node, forms, path, scope);
    const reading = readScalar(node, forms, path);
    if ('value' in reading) return reading.value;
    return this.giveUp(path, { code: 'invalid-option', message: reading.problem });
  }

  private grow(size: number, path: OptionPath): void {
    this.size += size;
    if (this.size > 4 * MAX_SIZE) throw JobError.at(path, 'limit', 'parameters swell the job past the limit of 16 MiB');
  }

  /** What `substitute` gives, and the parameters that it took, if all of them are known. */
  private substituted(text: string, path: OptionPath, scope: Scope, takesLists = false) {
    const used = new Set<string>();
    const pieces = orJobError(() => substitute(text, scope, (name) => used.add(name), takesLists));
    if (pieces instanceof JobError) return this.giveUp(path, ...pieces.problems);
    for (const name of used) this.uses.push({ name, path });
    return pieces.includes(undefined) ? this.giveUp(path) : { pieces, names: [...used] };
  }

  private withParameters(text: string, path: OptionPath, scope: Scope): WithParameters | typeof UNUSABLE {
    const found = this.substituted(text, path, scope, true);
    if (found === UNUSABLE) return found;
    for (const piece of found.pieces) this.grow(JSON.stringify(piece).length, path);
    return new WithParameters(text, Object.fromEntries(found.names.map((name) => [name, scope.get(name) ?? null])));
  }

  private fillIn(text: string, path: OptionPath, scope: Scope): Json | typeof UNUSABLE {
    const found = this.substituted(text, path, scope);
    if (found === UNUSABLE) return found;
    const { pieces, names } = found;
    if (pieces.length === 1) {
      this.parameterAt.set(keyOf(path), names[0] as string);
      return pieces[0] as Json;
    }
    for (const piece of pieces) this.grow(String(piece).length, path);
    return pieces.join('');
  }

  private wrongKind(node: TreeNode, forms: Form[], path: OptionPath): typeof UNUSABLE {
    const dashes = node.kind === 'map' && findForm(forms, 'array') ? 'start each entry with a dash' : undefined;
    const hint = (findForm(forms, 'string') && likelyTypoInCollection(node)) ?? dashes;
    const message = `must be ${describeForms(forms)}, not a ${node.kind}${hint ? `; ${hint}` : ''}`;
    return this.giveUp(path, { code: 'invalid-option', message });
  }

  private readMap(node: MapNode, forms: Form[], path: OptionPath, scope?: Scope): unknown {
    const shape = findForm(forms, 'object')?.shape;
    const valueType = findForm(forms, 'map')?.valueType;
    if (!shape && !valueType) return this.wrongKind(node, forms, path);
    const entries = new Map<string, unknown>();
    for (const [written, child] of node.entries) {
      const key = this.readKey(written, path, scope);
      if (key === undefined) continue;
      const schema = shape && Object.hasOwn(shape, key) ? shape[key] : valueType;
      if (entries.has(key))
        this.report([...path, written], 'duplicate-key', `comes to ${quote(key)}, which is given twice; keep one`);
      else if (!schema) this.reportUnknownKey(node, key, Object.keys(shape ?? {}), path);
      else if (!isLeftOut(child, schema)) entries.set(key, this.read(child, schema, [...path, key], scope));
    }
    return shape ? Object.fromEntries(entries) : entries;
  }

  private readKey(written: string, path: OptionPath, scope?: Scope): string | undefined {
    if (!scope || !written.includes('${')) return written;
    const key = this.fillIn(written, [...path, written], scope);
    if (key !== UNUSABLE && typeof key !== 'object') return String(key);
    if (key !== UNUSABLE)
      this.report([...path, written], 'invalid-parameter', 'is a key, so it cannot be a list or a map');
    this.giveUp(path);
    return undefined;
  }

  private reportUnknownKey(node: MapNode, key: string, known: string[], path: OptionPath): void {
    const { message, meant } = explainUnknownKey(node, key, known, path);
    this.report([...path, key], 'unknown-key', message);
    this.misspelt.add(keyOf(path));
    if (meant !== undefined && !node.entries.has(meant)) this.reported.add(keyOf([...path, meant]));
  }
}

/** `null` leaves an option out, unless it could be meant as text. Field lists given as parameters often use it. */
function isLeftOut(node: TreeNode, schema: Schema): boolean {
  if (node.kind !== 'scalar' || node.value !== null || node.text !== 'null' || !schema._zod.optin) return false;
  const forms = formsOf(schema);
  return !findForm(forms, 'nullable') && !findForm(forms, 'unknown') && !(node.style && findForm(forms, 'string'));
}

/** Why `key` does not belong in the map at `path`, and the key that was likely meant. */
function explainUnknownKey(map: MapNode, key: string, known: readonly string[], path: OptionPath) {
  const inStep = path.at(-2) === 'steps' && typeof path.at(-1) === 'number';
  const step = inStep ? [...map.entries.keys()].find((other) => Object.hasOwn(STEPS, other)) : undefined;
  const noun = inStep && !step ? 'step' : 'key';
  const meant = nearest(key, known);
  if (meant !== undefined) return { message: `is an unknown ${noun}; did you mean ${meant}?`, meant };
  if (step) return { message: `is an unknown key; if it is an option of ${step}, indent it below that` };
  const value = map.entries.get(key);
  if (map.flow && value && isStrayKey(value)) return { message: `is an unknown key; ${COMMA_ENDS_VALUE}` };
  const listed = inStep ? Object.keys(STEPS) : known;
  return { message: `is an unknown ${noun}; the ${noun}s here are ${listed.join(', ')}` };
}
