import { changedRequirementsOf } from "../manifests.ts";
import type { Rule } from "./rule.ts";

export const newDependency: Rule = {
  id: "new-dependency",
  rationale: "A new package is more code to trust, and a fixer can pick one by a name that merely sounds right.",
  remedy: "Check that it is the package you expect, and that it is maintained.",
  consequence: "noted",
  check: ({ files }) =>
    files
      .flatMap(changedRequirementsOf)
      .filter(({ isNew }) => isNew)
      .map((requirement) => ({ ...requirement, message: `The fix adds a dependency on ${requirement.name}.` })),
};
