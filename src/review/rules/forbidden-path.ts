import picomatch from "picomatch";
import { firstChangeOf } from "../changed-files.ts";
import { ciFilesInScope } from "../workflows/calls.ts";
import type { ReviewPolicy, Rule } from "./rule.ts";

export const forbiddenPath: Rule = {
  id: "forbidden-path",
  rationale:
    "CI and code owners decide how a change is checked and who approves it, so a fix may not edit them, nor any other path that the policy forbids. A workflow that holds an alert is in scope, with the workflows and actions that it calls.",
  remedy: "Take the change out of the fix and propose it separately.",
  consequence: "rejects",
  rejectsAs: "scope_violation",
  async check(subject) {
    const inScope = await ciFilesInScope(subject.fix.base, subject.alerts);
    return subject.files
      .filter((file) =>
        [file.basePath, file.headPath].some(
          (path) => path && isForbiddenBy(subject.policy, path) && !inScope.has(path),
        ),
      )
      .map((file) => ({
        ...firstChangeOf(file),
        message: `The fix ${file.headPath ? "changes" : "deletes"} ${file.path}, which a fix may not touch.`,
      }));
  },
};

export function isForbiddenBy({ forbiddenPaths }: ReviewPolicy, path: string): boolean {
  return picomatch.isMatch(path, forbiddenPaths, { dot: true });
}
