/** The items that are left once each of the others has cancelled one item with its key. */
export function withoutCopies<Item>(items: Item[], others: Item[], keyOf: (item: Item) => string): Item[] {
  const spare = new Map<string, number>();
  for (const other of others) spare.set(keyOf(other), (spare.get(keyOf(other)) ?? 0) + 1);
  return items.filter((item) => {
    const copies = spare.get(keyOf(item)) ?? 0;
    spare.set(keyOf(item), copies - 1);
    return copies <= 0;
  });
}
