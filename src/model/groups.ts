/** The items by key, each group in the order given. `Map.groupBy` does this from Node 21. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** How many items at the start of a sorted list pass the test, by binary search. */
export function countWhile<T>(sorted: T[], passes: (item: T) => boolean): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(sorted[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The items that share a key, in the order in which each key first occurs. */
export function grouped<Item>(items: Item[], keyOf: (item: Item) => string): Item[][] {
  return [...groupBy(items, keyOf).values()];
}

/** The first item with each key, in the order given. */
export function firstOfEach<Item>(items: Item[], keyOf: (item: Item) => string): Item[] {
  return grouped(items, keyOf).flatMap((group) => group.slice(0, 1));
}
