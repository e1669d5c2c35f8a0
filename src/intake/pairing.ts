import { groupBy } from "../model/groups.ts";
import { align } from "./align.ts";
import { ruleKeyOf, type ScanResult } from "./scan.ts";

/** What two results must share to be one alert. Undefined keeps a result out of this round. */
export type KeyOf = (result: ScanResult) => string | undefined;

/** Pairs the results of two scans in rounds, from the strongest evidence to the weakest. Each round is linear. */
export class Pairing {
  readonly pairs = new Map<ScanResult, ScanResult>();
  /** What is still unpaired, in file order. */
  earlier: ScanResult[];
  later: ScanResult[];

  constructor(earlier: ScanResult[], later: ScanResult[]) {
    this.earlier = earlier;
    this.later = later;
  }

  /** Only results of one rule are ever paired. */
  round(earlierKey: KeyOf, laterKey = earlierKey, accept?: (earlier: ScanResult, later: ScanResult) => boolean): void {
    if (this.later.length === 0 || this.earlier.every((result) => earlierKey(result) === undefined)) return;
    const candidates = grouped(this.later, laterKey);
    const taken = new Set<ScanResult>();
    for (const [key, group] of grouped(this.earlier, earlierKey)) {
      const others = key === undefined ? undefined : candidates.get(key);
      for (const [earlier, later] of others ? align(group, others) : []) {
        if (accept && !accept(earlier, later)) continue;
        this.pairs.set(earlier, later);
        taken.add(later);
      }
    }
    if (taken.size === 0) return;
    this.earlier = this.earlier.filter((result) => !this.pairs.has(result));
    this.later = this.later.filter((result) => !taken.has(result));
  }
}

function grouped(results: ScanResult[], keyOf: KeyOf): Map<string | undefined, ScanResult[]> {
  return groupBy(results, (result) => {
    const key = keyOf(result);
    return key === undefined ? undefined : `${ruleKeyOf(result)}\0${key}`;
  });
}

/** A key of several parts, or undefined when the first, which is the evidence, is missing. */
export function keyFrom(
  evidence: string | number | null | undefined,
  ...parts: (string | number | null)[]
): string | undefined {
  return evidence ? [evidence, ...parts].join("\0") : undefined;
}
