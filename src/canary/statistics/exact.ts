import jStat from "jstat";

export const ALPHA = 0.05;

export type Interval = [low: number, high: number];

/** A count is never shown without its denominator. */
export interface Share {
  count: number;
  of: number;
  interval: Interval;
}

export function share(count: number, of: number): Share {
  return { count, of, interval: exactInterval(count, of) };
}

/** Clopper and Pearson's 95% interval. It holds for one look at independent trials. */
export function exactInterval(count: number, of: number): Interval {
  return [
    count === 0 ? 0 : jStat.ibetainv(ALPHA / 2, count, of - count + 1),
    count === of ? 1 : jStat.ibetainv(1 - ALPHA / 2, count + 1, of - count),
  ];
}

/** The two-sided chance of a count this far from the expected one: twice the smaller tail. */
export function binomialChance(count: number, of: number, rate: number): number {
  const atLeast = count === 0 ? 1 : jStat.ibeta(rate, count, of - count + 1);
  const atMost = count === of ? 1 : jStat.ibeta(1 - rate, of - count, count + 1);
  return Math.min(1, 2 * Math.min(atLeast, atMost));
}
