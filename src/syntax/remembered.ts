/** Computes a value once for an owner and a key, and keeps it for as long as the owner lives. */
export function remembered<Owner extends object, Key, Value>(
  memory: WeakMap<Owner, Map<Key, Value>>,
  owner: Owner,
  key: Key,
  compute: () => Value,
): Value {
  const known = memory.get(owner) ?? new Map<Key, Value>();
  memory.set(owner, known);
  const value = known.get(key) ?? compute();
  known.set(key, value);
  return value;
}
