// Any step has a form. These have more.
import type { Json } from '../../../job/yaml/tree';
import type { Aids } from '../form/place';
import { LaterList, Mapping } from './mapping';
import { MergedColumns, SeparatorPicker } from './merge';

export const AIDS = new Map<string, { options: Aids; start?: Json }>([
  [
    'mergeColumns',
    { options: { columns: MergedColumns, separator: SeparatorPicker }, start: { target: 'merged', columns: [] } },
  ],
  ['selectValues', { options: { select: Mapping, remove: LaterList, meta: LaterList } }],
]);
