import type { Member } from "./members.ts";

export const DIMENSIONS = ["alert_class", "language", "tier", "patch_size", "fixer", "repository"] as const;
export type Dimension = (typeof DIMENSIONS)[number];

const UNKNOWN = "unknown";
const SIZES: [most: number, name: string][] = [
  [0, "no patch"],
  [10, "1-10 lines"],
  [50, "11-50 lines"],
  [200, "51-200 lines"],
  [Infinity, "over 200 lines"],
];

export function keyOf({ about, tracked }: Member, dimension: Dimension): string {
  if (dimension !== "patch_size") return about[dimension] ?? UNKNOWN;
  const lines = tracked?.attempt.outcome.generated ? about.patch_lines : 0;
  return SIZES.find(([most]) => lines !== undefined && lines <= most)?.[1] ?? UNKNOWN;
}

/** Sizes from small to large, anything else by name, and the unknown last. */
export function compareKeys(a: string, b: string): number {
  const rank = (key: string): number => (key === UNKNOWN ? SIZES.length : SIZES.findIndex(([, name]) => name === key));
  return rank(a) - rank(b) || a.localeCompare(b, "en");
}
