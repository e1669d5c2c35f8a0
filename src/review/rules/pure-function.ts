import type { Snapshot } from "../../model/fix.ts";
import { all, type Routine, spanOf } from "../../syntax/outline.ts";
import { readSource, type Source } from "../../syntax/source.ts";
import { codeOf } from "../../syntax/tokens.ts";
import { firstChangeOf } from "../changed-files.ts";
import { impurityOf, namesIn } from "../purity.ts";
import type { Rule } from "./rule.ts";

interface Found {
  source: Source;
  routine: Routine;
}

export const pureFunction: Rule = {
  id: "pure-function",
  rationale:
    "Applies only to `fixtrial fix` under a pure-function policy. The fix may change the body of the named function and nothing else, and that body may only compute a value from its parameters.",
  remedy: "Rewrite the body without imports, calls, attribute access or loops, and undo every other change.",
  consequence: "rejects",
  rejectsAs: "scope_violation",
  async check({ fix, files, policy: { pureFunction: named } }) {
    if (named === undefined) return [];
    const [before, after] = await Promise.all([findFunction(fix.base, named), findFunction(fix.head, named)]);
    const keepsFrame = before && after && frameOf(before) === frameOf(after);
    const outside = files.filter(({ path }) => !keepsFrame || path !== after.source.file);
    if (outside.length > 0 || !keepsFrame) {
      const message = `The policy lets a fix change only the body of ${named}, and this one changes more.`;
      return outside.map((file) => ({ ...firstChangeOf(file), message }));
    }
    const impurity = impurityOf(after.source, after.routine, namesIn(before.routine));
    if (!impurity) return [];
    const message = `The policy asks for a pure function, and ${after.routine.name} ${impurity.deed}.`;
    return [{ file: after.source.file, line: impurity.line, side: "head", message }];
  },
};

/** The function that `FILE:NAME` names, when the file has exactly one. */
export async function findFunction(revision: Snapshot, named: string): Promise<Found | undefined> {
  const colon = named.lastIndexOf(":");
  const source = await readSource(revision, named.slice(0, colon).replace(/^\.\//, ""));
  const [routine, second] = source ? all(source, "routines").filter(({ name }) => name === named.slice(colon + 1)) : [];
  return source && routine?.body && !second ? { source, routine } : undefined;
}

/** The file without the function's body. Python's grammar counts a body's first comment to the signature. */
function frameOf({ source, routine: { start, end, body, node } }: Found): string {
  const signature = codeOf(source).slice(start, spanOf(body ?? node).start);
  return [source.text.slice(0, start), signature.trimEnd(), source.text.slice(end).trimEnd()].join("\0");
}
