// Input paths that hold dates, such as `in/${day}/*.csv`: what they match on any day, and which day a file belongs to.
import type { JobFile } from './job-file';
import { OptionReader } from './options/option-reader';
import { type JobOutline, outlineJob, VARIES } from './outline';
import { type DateParameter, datesOption, formatDateParameter } from './parameters/declarations';
import { parseGlob, withZeros } from './paths/glob';
import { excludedGlobs } from './paths/input-paths';
import { readJob } from './read-job';

/** The text of each entry of `dates`. */
export type Dates = Readonly<Record<string, string>>;

export interface FileDate {
  /** How many days, or finer units, it lies after the trigger's time. */
  readonly shift: number;
  readonly dates: Dates;
}

/** How far a file's date is looked for, each way: 27 years of days, or over a year of hours. */
const MAX_SHIFT = 10_000;

/** Each unit of an offset, with the letters of a mask that change with it. */
const CLOCK_UNITS = { s: /[sS]/, m: /m/, h: /[HhKka]/ };

const MARKED_DATE = new RegExp(`${VARIES}([^${VARIES}]*)${VARIES}`, 'g');

const fillIn = (patterns: readonly string[], textOf: (date: string) => string) =>
  patterns.map((pattern) => pattern.replace(MARKED_DATE, (_, date: string) => textOf(date)));

const datesIn = (patterns: readonly string[]) =>
  [...patterns.join().matchAll(MARKED_DATE)].map(([, date = '']) => date);

/** Finds any text that has numbers where this date has them. */
const likeDate = (text: string) => new RegExp(text.replace(/\d+|\D+/g, (run) => (/\d/.test(run) ? '\\d+' : '\\D+')));

export class DatedPaths {
  private readonly declared: ReadonlyMap<string, DateParameter>;
  /** With each date's name between marks. */
  private readonly inputs: JobOutline['inputs'];

  constructor(
    file: JobFile,
    private readonly root: string,
    private readonly time: Date,
  ) {
    const node = file.root.entries.get('dates');
    this.declared = new Map(
      node && new OptionReader().parse(datesOption, node, [], readJob(file.root, {}, time).scope),
    );
    this.inputs = this.declared.size > 0 ? outlineJob(file, {}, (date) => VARIES + date + VARIES).inputs : [];
  }

  /** The dates of the trigger's time, once that is moved by an offset such as `-1d`. */
  datesAt(moved = ''): Dates {
    return Object.fromEntries([...this.declared.keys()].map((date) => [date, this.textOf(date, moved)]));
  }

  /** The input's paths with wildcards for their dates, or none if they hold no date. */
  onAnyDate(inputName: string): string[] | undefined {
    const { path = [] } = this.input(inputName) ?? {};
    if (!path.some((pattern) => pattern.includes(VARIES))) return undefined;
    return fillIn(path, (date) => this.textOf(date).replace(/[^/]+/g, '*'));
  }

  /**
   * Finds, for each path, the nearest date on which the input reads it. Those that only look as if they had one are
   * `undatable`. Dates are tried in turn, since a mask such as `dd` or `YYYY-ww` cannot be read back.
   */
  datesOf(inputName: string, paths: readonly string[]): { dated: Map<string, FileDate>; undatable: string[] } {
    const { path: patterns = [], exclude = [] } = this.input(inputName) ?? {};
    const used = datesIn(patterns);
    const anyDate = (this.onAnyDate(inputName) ?? []).map((pattern) => parseGlob(this.root, pattern));
    const likeDates = used.map((date) => likeDate(this.textOf(date)));
    const left = new Set(paths.filter((path) => anyDate.some((glob) => glob.matches(path))));
    const unit = this.finestUnit(used);
    const dated = new Map<string, FileDate>();
    for (let tries = 0; left.size > 0 && tries <= 2 * MAX_SHIFT; tries++) {
      const shift = tries % 2 === 0 ? tries / 2 : -(tries + 1) / 2;
      const moved = `${shift}${unit}`;
      // The two tests of text only spare the globs, which are far slower.
      if (tries === 1) for (const path of left) if (!likeDates.some((date) => date.test(path))) left.delete(path);
      const texts = used.map((date) => this.textOf(date, moved));
      const likely = [...left].filter((path) => shift === 0 || texts.some((text) => path.includes(text)));
      if (likely.length === 0) continue;
      const filled = (marked: readonly string[]) => fillIn(marked, (date) => this.textOf(date, moved));
      const globs = filled(patterns).map((pattern) => parseGlob(this.root, pattern));
      const matches = likely.filter((path) => globs.some((glob) => glob.matches(path)));
      const excluded = excludedGlobs(this.root, { path: [], exclude: filled(exclude) });
      const date = { shift, dates: this.datesAt(moved) };
      for (const path of matches) {
        left.delete(path);
        if (!excluded.some((glob) => glob.matches(path))) dated.set(path, date);
      }
    }
    const today = fillIn(patterns, (date) => this.textOf(date));
    const shapes = today.map((pattern) => parseGlob(withZeros(this.root), withZeros(pattern)));
    return { dated, undatable: [...left].filter((path) => shapes.some((shape) => shape.matches(withZeros(path)))) };
  }

  private input(inputName: string) {
    return this.inputs.find(({ name }) => name === inputName);
  }

  private textOf(date: string, moved = ''): string {
    const declared = this.declared.get(date) as DateParameter;
    return formatDateParameter({ ...declared, offset: `${moved} ${declared.offset ?? ''}` }, this.time);
  }

  private finestUnit(dates: readonly string[]): string {
    const masks = dates.map((date) => this.declared.get(date)?.format);
    const letters = masks.join().replace(/'[^']*'/g, '');
    return Object.entries(CLOCK_UNITS).find(([, changing]) => changing.test(letters))?.[0] ?? 'd';
  }
}
