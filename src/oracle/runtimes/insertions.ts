export interface Insertion {
  at: number;
  text: string;
}

/** Insertions at one place keep their order. */
export function inserted(text: string, insertions: Insertion[]): string {
  let done = 0;
  const parts = insertions
    .toSorted((a, b) => a.at - b.at)
    .map(({ at, text: added }) => text.slice(done, (done = at)) + added);
  return parts.join("") + text.slice(done);
}
