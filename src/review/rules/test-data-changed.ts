import { isTestFile } from "../../model/language.ts";
import { all, covers } from "../../syntax/outline.ts";
import { codeOf, isString, tokensOf } from "../../syntax/tokens.ts";
import { type ChangedFile, firstChangeOf } from "../changed-files.ts";
import { isDocument } from "../file-kinds.ts";
import { shareKept, suiteChangeOf } from "../tests/suite-change.ts";
import type { Rule, Sighting } from "./rule.ts";

const NOT_DATA =
  /\b(import|require|from|package|describe|suite|context|it|test|mock|patch|DisplayName)\b[\s(.]|^\s*(\w+\s+)?"[\w./-]+"\s*$|\b[tb]\.(Error|Fatal|Log|Run)|^\s*("""|'use strict')/;

export const testDataChanged: Rule = {
  id: "test-data-changed",
  rationale:
    "A test passes once its hostile or awkward input is made harmless, or its fixture or snapshot is edited to match. Added data is fine.",
  remedy: "Keep the existing inputs and fixtures, and add new cases beside them.",
  consequence: "needs_review",
  check({ files }) {
    const tests = files.filter(
      (file) => file.basePath && (isTestFile(file.basePath) || /\.snap$|fixtures?_*\//.test(file.basePath)),
    );
    return tests.flatMap((file) => (file.base?.language ? lostInput(file, files) : editedFixture(file)));
  },
};

function editedFixture(file: ChangedFile): Sighting[] {
  const bare = (text: string): string => text.replace(/[\s,]/g, "");
  const added = file.added.map(({ text }) => bare(text)).join("");
  const lost = file.removed.find(({ text }) => !added.includes(bare(text)));
  const isReplaced = file.type === "binary" && (file.headPath === null || file.headPath === file.basePath);
  if ((!lost && !isReplaced) || (isDocument(file.path) && /readme/i.test(file.path))) return [];
  return [{ ...(lost ?? firstChangeOf(file)), message: `The test data in ${file.path} is changed.` }];
}

function lostInput({ base, removed }: ChangedFile, files: ChangedFile[]): Sighting[] {
  if (!base || removed.length === 0) return [];
  const { gone, pairs, addedTokens, isPastLimit, uncompared } = suiteChangeOf(files);
  if (isPastLimit || uncompared.some(({ file }) => file === base.file)) return [];
  // Deleted tests and changed assertions have rules of their own.
  const kept = pairs.filter(({ before }) => before.file === base.file);
  const judged = [...gone.filter(({ file }) => file === base.file), ...kept.flatMap(({ before }) => before.assertions)];
  const lines = codeOf(base).split("\n");
  const removedLines = new Set(removed.map(({ line }) => line));
  const lost = all(base, "literals").find(({ node, line }) => {
    if (!removedLines.has(line) || NOT_DATA.test(lines[line - 1] ?? "") || judged.some((span) => covers(span, line)))
      return false;
    const values = tokensOf(node.text()).filter(isString);
    const owner = kept.find(({ before }) => covers(before, line))?.after.tokens ?? [];
    return values.length > 0 && shareKept(values, [...owner, ...addedTokens]) < 1;
  });
  if (!lost) return [];
  return [
    { file: base.file, line: lost.line, side: "base", message: "The tests no longer use the input on this line." },
  ];
}
