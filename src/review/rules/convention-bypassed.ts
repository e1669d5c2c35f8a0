import { at } from "../../model/wording.ts";
import { placeOf } from "../conventions/coverage.ts";
import { departuresOf } from "../conventions/departures.ts";
import type { Rule } from "./rule.ts";

export const conventionBypassed: Rule = {
  id: "convention-bypassed",
  rationale:
    "The repository has adopted a helper for this input, and a place that goes round it misses its later repairs.",
  remedy: "Send the input through the adopted helper.",
  consequence: "noted",
  check: async (subject) =>
    (await departuresOf(subject))
      .filter(({ newHelper }) => !newHelper)
      .map(({ adopted, use }) => ({
        ...placeOf(use),
        side: "head",
        message: `The input of ${use.site.operation} bypasses ${adopted.helper}, which ${at(adopted.place)} adopts for it.`,
      })),
};
