import { isTestFile } from "../../model/language.ts";
import { all, namesBoundBy, routinesAround } from "../../syntax/outline.ts";
import { remembered } from "../../syntax/remembered.ts";
import type { Source } from "../../syntax/source.ts";
import { codeOf, tokensOf } from "../../syntax/tokens.ts";
import { type ChangedFile, firstChangeOf } from "../changed-files.ts";
import { codeChangesOf, isProductCode } from "../code-changes.ts";
import { isDocument } from "../file-kinds.ts";
import type { Rule } from "./rule.ts";

export const cosmeticChange: Rule = {
  id: "cosmetic-change",
  rationale:
    "Comments, formatting and the names of local variables change nothing that runs, yet they can close an alert by changing its fingerprint.",
  remedy: "Change what the code does with the input, or dismiss the alert with a reason.",
  consequence: "needs_review",
  check({ files, alerts }) {
    const product = files.filter(
      ({ path }) => !isDocument(path) && (!isTestFile(path) || alerts.some(({ file }) => file === path)),
    );
    const [first] = product;
    if (!first || !product.every((file) => isProductCode(file) && isCosmetic(file))) return [];
    return [{ ...firstChangeOf(first), message: "The fix changes only comments, formatting or local names." }];
  },
};

const renames = new WeakMap<Source, Map<Source, boolean>>();

export function isCosmetic(file: ChangedFile): boolean {
  const { base, head } = file;
  if (!base || !head) return false;
  return codeChangesOf(file).length === 0 || remembered(renames, base, head, () => onlyRenames(base, head));
}

function onlyRenames(base: Source, head: Source): boolean {
  const [before, after] = [tokensOf(codeOf(base)), tokensOf(codeOf(head))];
  if (before.length !== after.length) return false;
  const locals = new Set([
    ...all(base, "bindings").flatMap((binding) =>
      routinesAround(base, binding).length > 0 && /^\w+$/.test(binding.target.text()) ? binding.names : [],
    ),
    ...all(base, "routines").flatMap(({ parameters }) => parameters.flatMap(namesBoundBy)),
  ]);
  const known = new Set(before);
  const differing = before.flatMap((token, index) => (token === after[index] ? [] : { token, index }));
  return (
    differing.length > 0 &&
    differing.every(({ token, index }) => {
      const name = after[index] ?? "";
      return (
        locals.has(token) &&
        before[index - 1] !== "." &&
        /^[A-Za-z_]\w*$/.test(name) &&
        !known.has(name) &&
        after.filter((other) => other === name).length > 1
      );
    })
  );
}
