// Looks up the files, functions, classes, settings and packages that a fact names.
import picomatch from "picomatch";
import { type Commit, readLog } from "../../git/history/log.ts";
import type { Place } from "../../model/alert.ts";
import type { Snapshot } from "../../model/fix.ts";
import { isTestFile, languageOf } from "../../model/language.ts";
import { ignoreGlobsOf } from "../../model/patterns.ts";
import { isDocument, isGenerated, isLockfile } from "../../review/file-kinds.ts";
import { readSource } from "../../syntax/source.ts";
import { codeOf, wordsOf } from "../../syntax/tokens.ts";
import type { Branch } from "../branch.ts";
import type { Fact } from "../facts/fact.ts";
import type { Reference } from "../facts/references.ts";
import { briefly, commitsBehind, unlessIncomplete } from "../past.ts";

/** A name that is in this many files is found in one of them. */
const MOST_FILES = 20;

/** Where a reference is at a revision. `within` limits a name to those files. */
export async function placeOfReference(
  snapshot: Snapshot,
  reference: Reference,
  within?: string[],
): Promise<Place | undefined> {
  if (reference.kind === "path") {
    const [file] = await filesAt(snapshot, reference.text);
    return file === undefined ? undefined : { file, line: 1 };
  }
  if (reference.kind !== "name") return undefined;
  const words = [...wordsOf(reference.text)];
  const longest = words.reduce((a, b) => (b.length > a.length ? b : a), "");
  const files = (await snapshot.grep([reference.text.includes(".") ? longest : reference.text])).filter(
    (file) => !isDocument(file) && !isGenerated(file) && !isLockfile(file) && (!within || within.includes(file)),
  );
  const rank = (file: string): number => (isTestFile(file) ? 2 : languageOf(file) ? 0 : 1);
  for (const file of files.sort((a, b) => rank(a) - rank(b)).slice(0, MOST_FILES)) {
    const source = await readSource(snapshot, file);
    const code = source ? codeOf(source) : "";
    const present = wordsOf(code);
    if (words.every((word) => present.has(word)))
      return { file, line: code.split("\n").findIndex((line) => wordsOf(line).has(longest)) + 1 };
  }
  // A module is named as a function is.
  const [file] = (await filesAt(snapshot, reference.text)).filter((each) => !within || within.includes(each));
  return file === undefined ? undefined : { file, line: 1 };
}

/** People write a path from the root, from the instruction file, or by its last parts alone. */
export async function filesAt(snapshot: Snapshot, path: string): Promise<string[]> {
  const tail = `/${path.replace(/^[./]*\/|\/$/g, "")}`;
  return (await snapshot.files()).filter((file) => `/${file}`.endsWith(tail) || `/${file}`.includes(`${tail}/`));
}

/** Why a reference that is missing is known to have been there. A name that never was may be a library's or an example. */
export async function lossOf(branch: Branch, fact: Fact, reference: Reference): Promise<string | undefined> {
  const { repository, snapshot } = branch;
  const { text, kind } = reference;
  if (kind === "name" && (await snapshot.grep([text])).some((file) => !isDocument(file))) return undefined;
  if (await placeOfReference(snapshot, reference)) return undefined;
  const writer = await writerOf(branch, fact);
  // Whoever wrote of it after it was gone may be saying just that.
  if (writer)
    return (
      (await placeOfReference(repository.snapshot(writer.hash), reference)) &&
      `${text} was there when this was written, in ${briefly(writer)}, and is gone.`
    );
  if (kind !== "path" || !text.includes("/") || text.includes("..")) return undefined;
  const range = ["--max-count=1", snapshot.revision, "--", text.replace(/^\.?\//, "")];
  const [removal] = await unlessIncomplete(readLog(repository, range, { env: { GIT_LITERAL_PATHSPECS: "1" } }));
  return removal && `${text} is gone since ${briefly(removal)}.`;
}

/** The commit that last wrote a passage's first line. A stored fact has none. */
export async function writerOf(
  { repository, snapshot }: Branch,
  { keptIn, source }: Fact,
): Promise<Commit | undefined> {
  if (keptIn === "store" || !(await snapshot.files()).includes(source.file)) return undefined;
  return (await unlessIncomplete(commitsBehind(repository, snapshot.revision, [source])))[0];
}

/** A file that git ignores, such as a local setting, may well be in every checkout. */
export async function isIgnored(snapshot: Snapshot, path: string): Promise<boolean> {
  const lists = await Promise.all((await filesAt(snapshot, ".gitignore")).map((file) => snapshot.read(file)));
  const patterns = lists.flatMap((list) => list?.match(/^[^\s#!].*?(?=\s*$)/gm) ?? []);
  return picomatch(patterns.flatMap(ignoreGlobsOf), { dot: true })(path.replace(/^\.?\/|\/$/g, ""));
}
