import { Line } from '../../values/line/line';
import type { OutputFormat } from '../output-format';

export const fixedOutput: OutputFormat = (columns, options) =>
  new Line(columns, options.fields, { ...options, fixedWidth: true });
