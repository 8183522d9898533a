/** Consecutive items in lots of at most so many bytes and items. A larger item is a lot by itself. */
export function chunkBySize<T extends { readonly bytes: number }>(
  items: readonly T[],
  mostBytes: number,
  mostItems: number,
) {
  const lots: { items: T[]; bytes: number }[] = [];
  for (const item of items) {
    const lot = lots.at(-1);
    if (lot && lot.bytes + item.bytes <= mostBytes && lot.items.length < mostItems) {
      lot.items.push(item);
      lot.bytes += item.bytes;
    } else lots.push({ items: [item], bytes: item.bytes });
  }
  return lots;
}
