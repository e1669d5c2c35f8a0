import { createHash } from "node:crypto";

export type Pick = <Item>(items: readonly Item[]) => Item | undefined;

/** The same seed makes the same choices, so a search can be replayed. */
export function seededPicker(seed: number): Pick {
  let drawn = 0;
  return (items) => items[createHash("sha256").update(`${seed} ${drawn++}`).digest().readUInt32BE() % items.length];
}

/** Only letters, so that it passes most validation. It changes with the seed, so a fix cannot single it out. */
export function markFor(seed: number): string {
  const pick = seededPicker(seed);
  return `ft${Array.from({ length: 6 }, () => pick(Array.from("bcdghjkmpqvwz"))).join("")}`;
}
