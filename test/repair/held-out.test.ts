import { expect, test } from "vitest";
import { withoutHeldOut } from "../../src/oracle/attack/variants.ts";

const variants = Array.from({ length: 300 }, (_, index) => ({ kind: "plain", value: `variant ${index}` }));

test("only a draft's trial holds variants out, and the seed chooses which", () => {
  expect(withoutHeldOut(variants, undefined)).toEqual(variants);
  const met = withoutHeldOut(variants, 1);
  expect(met.length / variants.length).toBeCloseTo(2 / 3, 1);
  expect(met.slice(0, 6)).toEqual(variants.slice(0, 6));
  expect(withoutHeldOut(variants, 2)).not.toEqual(met);
});

test("a variant stays held out when a later draft's guard adds others", () => {
  const added = { kind: "plain", value: "added" };
  const later = withoutHeldOut(variants.toSpliced(20, 0, added), 1);
  expect(later.filter((variant) => variant !== added)).toEqual(withoutHeldOut(variants, 1));
});
