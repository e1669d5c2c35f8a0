interface Numbered {
  line: number | null;
}

const CANDIDATES = 12;
const LOOK_AHEAD = 6;

/**
 * Pairs results that nothing but their lines tell apart, keeping their order. When one side has more, the spare ones
 * are those that do not move along with their neighbours.
 */
export function align<T extends Numbered>(earlier: T[], later: T[]): [T, T][] {
  if (earlier.length > later.length) return align(later, earlier).map(([a, b]) => [b, a]);
  const [few, many] = [byLine(earlier), byLine(later)];
  if (few.length === many.length) return few.map((item, index) => [item, many[index] as T]);

  const lineAt = (items: T[], index: number): number => items[index]?.line ?? 0;
  const lastIndexAt = new Map(many.map(({ line }, index) => [line ?? 0, index]));
  let [next, shift] = [0, 0];
  return few.map((item, index) => {
    const last = many.length - (few.length - index);
    const shiftTo = (candidate: number): number => lineAt(many, candidate) - lineAt(few, index);
    const merit = (candidate: number): number => {
      const moved = shiftTo(candidate);
      const followers = few
        .slice(index + 1, index + 1 + LOOK_AHEAD)
        .filter(({ line }) => lastIndexAt.has((line ?? 0) + moved));
      // Moving just as the one before did is worth more than any number of followers.
      return moved === shift && index > 0 ? Infinity : followers.length + 1 / (1 + Math.abs(moved - shift));
    };
    const nearby = Array.from({ length: Math.min(CANDIDATES, last - next + 1) }, (_, offset) => next + offset);
    const inStep = lastIndexAt.get(lineAt(few, index) + shift) ?? -1;
    const candidates = inStep >= next && inStep <= last ? [...nearby, inStep] : nearby;
    const best = candidates
      .map((candidate) => ({ candidate, merit: merit(candidate) }))
      .reduce((a, b) => (b.merit > a.merit ? b : a)).candidate;
    [next, shift] = [best + 1, shiftTo(best)];
    return [item, many[best] as T];
  });
}

function byLine<T extends Numbered>(items: T[]): T[] {
  return items.length > 1 ? items.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0)) : items;
}
