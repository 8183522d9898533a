import { stringColumn } from '../../columns/column';
import type { InputFormat } from '../input-format';
import { type BodyStart, Head } from '../text/head';
import { readRecords } from '../text/records';
import { splitText } from '../text/span';
import { HeaderFinder } from './header';

interface CsvLayout extends BodyStart {
  readonly separator: string;
  readonly columns: number;
  readonly nameless: number;
}

export const csvInput: InputFormat<CsvLayout> = {
  inspect: (source, options, context) =>
    Head.inspect(source, options, context, async (head) => {
      const header = await new HeaderFinder(head, options, context).find();
      const { separator = ',', names = [], nameless = 0, doubtful } = header ?? {};
      const layout = { ...head.body, separator, columns: names.length, nameless };
      return { columns: names.map(stringColumn), layout, doubtfulHeader: doubtful };
    }),

  splitOffsets: splitText,

  read: (source, layout, options, context) =>
    readRecords(source, layout, { ...layout, enclosure: options.enclosure, escape: options.escape }, options, context),
};
