import { stringColumn } from '../../columns/column';
import type { InputFormat, ReadOptions } from '../input-format';
import { type BodyStart, Head } from '../text/head';
import type { RecordShape } from '../text/record-shape';
import { readRecords } from '../text/records';
import { splitText } from '../text/span';
import { HeaderFinder } from './header';

interface CsvLayout extends BodyStart {
  readonly separator: string;
  readonly columns: number;
  readonly nameless: number;
  readonly spaced?: boolean;
}

export const csvInput: InputFormat<CsvLayout> = {
  inspect: (source, options, context) =>
    Head.inspect(source, options, context, async (head) => {
      const header = await new HeaderFinder(head, options, context).find();
      const { separator = ',', names = [], nameless = 0, spaced, doubtful } = header ?? {};
      const layout = { ...head.body, separator, columns: names.length, nameless, spaced };
      return { columns: names.map(stringColumn), layout, doubtfulHeader: doubtful };
    }),

  splitOffsets: splitText,

  read: (source, layout, options, context) => readRecords(source, layout, shapeOf(layout, options), options, context),
};

function shapeOf({ separator, columns, nameless, spaced }: CsvLayout, options: ReadOptions): RecordShape {
  return {
    separator,
    spaced,
    enclosure: options.enclosure,
    escape: options.escape,
    escapeUnquoted: options.escapeUnquoted,
    multiline: options.multiline,
    columns,
    nameless: nameless + (options.trailingSeparator ? 1 : 0),
    pads: options.shortRows === 'pad',
    refusesTotal: options.skipLastLines === undefined && !options.trailer,
  };
}
