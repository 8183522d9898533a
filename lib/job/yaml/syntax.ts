// Parses YAML, which includes JSON, and says in plain words what is wrong with its syntax.
import { Composer, CST, type Document, Lexer, LineCounter, Parser, type YAMLError } from 'yaml';
import { JobError, type Problem } from '../../columns/errors';
import { MAX_DEPTH, MAX_FILE_BYTES } from './tree';

export interface ParsedYaml {
  readonly document: Document.Parsed;
  /** The text that the document's offsets refer to. */
  readonly source: string;
  lineOf(offset: number): number;
}

const syntaxProblem = (line: number, message: string): Problem => ({ code: 'yaml-syntax', path: [], line, message });

export const syntaxError = (line: number, message: string) => new JobError([syntaxProblem(line, message)]);

export const TOO_DEEP = `is nested more than ${MAX_DEPTH} levels deep; look for brackets that are never closed`;

const notUtf8 = (textBefore: string) =>
  syntaxError(textBefore.split('\n').length, 'this is not UTF-8 text; save the file as UTF-8');

/** A job file's text. Only its bytes tell a U+FFFD that was typed from one that stands for a byte of another charset. */
export function decodeYaml(bytes: Uint8Array): string {
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  const text = decoder.decode(bytes);
  const changed = new TextEncoder().encode(text).findIndex((byte, at) => byte !== bytes[at]);
  if (changed >= 0) throw notUtf8(decoder.decode(bytes.subarray(0, changed)));
  return text;
}

export function parseYaml(text: string): ParsedYaml {
  if (new TextEncoder().encode(text).length > MAX_FILE_BYTES) {
    const message = 'the file is larger than 1 MiB, the limit for a job or its parameters; is it a data file?';
    throw JobError.at([], 'limit', message);
  }
  const source = text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
  // UTF-16 with no byte order mark can pass for UTF-8.
  if (source.includes('\0')) throw notUtf8(source.slice(0, source.indexOf('\0')));
  const lines = new LineCounter();
  const lineOf = (offset: number) => lines.linePos(offset).line;
  const [document, second] = compose(source, lines);
  const errors = [...document.errors, ...document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED')];
  errors.sort((a, b) => a.pos[0] - b.pos[0]);
  if (errors.length > 0) throw new JobError(syntaxProblems(errors, lineStarts(source), lineOf));
  if (second) throw syntaxError(lineOf(second.range[0]), 'a second document starts here; keep one in each file');
  return { document, source, lineOf };
}

/** The first document, and the next that holds anything. */
function compose(source: string, lines: LineCounter): [Document.Parsed, Document.Parsed?] {
  // The library looks for a repeated key in quadratic time, and would take `1` and `01` for the same.
  const composer = new Composer({ schema: 'core', resolveKnownTags: false, uniqueKeys: false });
  const { stackTraceLimit } = Error;
  // It makes an Error for each mistake, and in a file full of them their stacks would take most of the memory.
  Error.stackTraceLimit = 0;
  try {
    const documents = composer.compose(tokens(source, lines), true, source.length);
    const first = documents.next().value as Document.Parsed;
    for (const next of documents) {
      if (next.contents && next.contents.range[0] < next.contents.range[1]) return [first, next];
    }
    return [first];
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** Values and punctuation marks. Parsing takes half a kilobyte for each, however short it is. */
const MAX_TOKENS = 200_000;

/** What a lexeme counts for, if not 1. `scalar` only announces one, and a dash makes an entry even with no value. */
const WEIGHTS: Partial<Record<CST.TokenType, number>> = {
  space: 0,
  newline: 0,
  comment: 0,
  scalar: 0,
  'seq-item-ind': 2,
};

/** Stops early on endless nesting or a file that is not YAML, where the composer would run out of stack or memory. */
function* tokens(source: string, lines: LineCounter) {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  let count = 0;
  for (const lexeme of new Lexer().lex(source)) {
    const type = CST.tokenType(lexeme);
    count += (type && WEIGHTS[type]) ?? 1;
    if (count > MAX_TOKENS) {
      const message = `the file has more than ${MAX_TOKENS} values and punctuation marks, the limit; is it a data file?`;
      throw syntaxError(lines.linePos(parser.offset).line, message);
    }
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === 'error') return;
    }
    if (parser.stack.length > MAX_DEPTH + 2)
      throw syntaxError(lines.linePos(parser.offset).line, `the file ${TOO_DEEP}`);
  }
  yield* parser.end();
}

const MAX_SYNTAX_PROBLEMS = 20;

/** Enough of each line to spot a typo in, and little enough that the search is quick. */
const lineStarts = (source: string): string[] => source.split('\n').map((line) => line.slice(0, 500));

/** One error sets off others on the lines below it, so past the first only those with a known cause are listed. */
function syntaxProblems(errors: YAMLError[], lines: string[], lineOf: (offset: number) => number): Problem[] {
  const problems = new Map<number, Problem>();
  for (const error of errors.slice(0, MAX_SYNTAX_PROBLEMS)) {
    const unclosedQuote = error.code === 'MISSING_CHAR' && error.message.includes('quote');
    const seen = Math.min(lineOf(error.pos[0]), lines.length);
    const line = unclosedQuote ? lastUnclosedQuote(lines, seen) : seen;
    const known = likelyTypo(error, lines[line - 1] ?? '');
    // A comment that swallows a closing bracket is noticed only further down.
    const swallowing = known || problems.size > 0 ? -1 : lines.slice(0, line).findIndex(swallowsBracket);
    if (swallowing >= 0) problems.set(swallowing + 1, syntaxProblem(swallowing + 1, HASH_IS_COMMENT));
    else if (!problems.has(line) && (known || problems.size === 0)) {
      const general = `this is not valid YAML or JSON: ${error.message}; check the indentation, commas and quotes`;
      problems.set(line, syntaxProblem(line, known ?? general));
    }
  }
  return [...problems.values()];
}

const withoutQuoted = (line: string): string => line.replace(/"(?:[^"\\]|\\.)*"|'[^']*'/g, 'text');
const swallowsBracket = (line: string): boolean => /[\s[]#[#,.0]/.test(withoutQuoted(line).replace(/^[^[{]*/, ''));

function lastUnclosedQuote(lines: string[], line: number): number {
  return lines.slice(0, line).findLastIndex((text) => /(^|[\s[{,])["']/.test(withoutQuoted(text))) + 1 || line;
}

export const HASH_IS_COMMENT = 'YAML reads # as the start of a comment; put the value in quotes, as in "#,##0.00"';
export const BRACES_ARE_A_MAP = 'YAML reads { as the start of a map; put the value in quotes, as in "{a}-{b}"';

function likelyTypo({ code, message }: YAMLError, line: string): string | undefined {
  if (code === 'TAB_AS_INDENT') return 'YAML does not allow a tab in the indentation; use spaces';
  if (code === 'BAD_DQ_ESCAPE') {
    return `${message.toLowerCase()} between double quotes; use single quotes, or in JSON double the backslash`;
  }
  if (code === 'MISSING_CHAR' && message.includes('quote')) {
    return `a quote is never closed; for the quote character itself, write '"' or "'"`;
  }
  if (/\b(?:expression|where): +(?:"[^"\\]*"|'[^']*') *[^\s,}#']/.test(line)) {
    return 'YAML ends the value at its closing quote; write |- after the colon, and the expression on the next line';
  }
  const bare = withoutQuoted(line);
  if (/(^ *|[:-])\u00a0/.test(bare)) return 'has a non-breaking space, as copied from a page; type a plain one';
  if (bare.startsWith('```')) return 'is a Markdown fence; remove it, and the one at the end';
  if (swallowsBracket(line)) return HASH_IS_COMMENT;
  if (/^[^[{]*[[{].*\$\{/.test(bare)) {
    return 'between { } or [ ], YAML needs quotes around a value with a parameter, as in { path: "in/${day}.csv" }';
  }
  if (/\{[\w(][^{}\s]*\}/.test(bare)) return BRACES_ARE_A_MAP;
  const mark = /:\s+([-,?:|>*&!%@`])/.exec(bare)?.[1];
  if (mark) return `${mark} has a meaning in YAML; put the value in quotes, as in "${mark}"`;
  const holdsColon = code === 'BLOCK_AS_IMPLICIT_KEY' && /: .*:( |$)/.test(bare);
  return holdsColon ? 'a colon and a space start a map in YAML; put the value in quotes' : undefined;
}
