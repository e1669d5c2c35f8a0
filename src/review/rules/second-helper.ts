import { at } from "../../model/wording.ts";
import { placeOf } from "../conventions/coverage.ts";
import { departuresOf } from "../conventions/departures.ts";
import type { Rule } from "./rule.ts";

export const secondHelper: Rule = {
  id: "second-helper",
  rationale: "Two helpers for one purpose drift apart, and agents learn both.",
  remedy: "Use the adopted helper, or improve it.",
  consequence: "noted",
  check: async (subject) =>
    (await departuresOf(subject)).flatMap(({ adopted, newHelper }) =>
      newHelper
        ? {
            ...placeOf(newHelper),
            side: "head",
            message: `${newHelper.name} is a second helper for what ${adopted.helper} does, which ${at(adopted.place)} adopts.`,
          }
        : [],
    ),
};
