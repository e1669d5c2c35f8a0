import jStat from "jstat";
import { ALPHA } from "./exact.ts";

const MOST_TRIALS = 100_000;

/**
 * Whether the trials show a rate of success above `limit`, in a way that stays valid however often it is asked.
 *
 * The evidence is the likelihood ratio of the rates above the limit, averaged evenly, to the limit itself (Robbins's
 * mixture). While the true rate is at or under the limit it is a supermartingale that starts at 1, so by Ville's
 * inequality the chance that it ever reaches 1/ALPHA is at most ALPHA.
 */
export function shownAbove(limit: number, successes: number, failures: number): boolean {
  if (successes <= limit * (successes + failures)) return false;
  const [a, b] = [successes + 1, failures + 1];
  const mixture = jStat.betaln(a, b) + Math.log(jStat.ibeta(1 - limit, b, a)) - Math.log1p(-limit);
  return mixture - successes * Math.log(limit) - failures * Math.log1p(-limit) >= -Math.log(ALPHA);
}

/** The highest limit that the trials show the rate to be above. */
export function lowerBound(successes: number, failures: number): number {
  let [shown, unshown] = [0, 1];
  while (unshown - shown > 1e-6) {
    const middle = (shown + unshown) / 2;
    if (shownAbove(middle, successes, failures)) shown = middle;
    else unshown = middle;
  }
  return shown;
}

/** The fewest further trials that suffice, or null when no practical number does. */
export function fewestTrials(suffice: (more: number) => boolean): number | null {
  if (!suffice(MOST_TRIALS)) return null;
  let [tooFew, enough] = [-1, MOST_TRIALS];
  while (enough - tooFew > 1) {
    const middle = Math.floor((tooFew + enough) / 2);
    if (suffice(middle)) enough = middle;
    else tooFew = middle;
  }
  return enough;
}
