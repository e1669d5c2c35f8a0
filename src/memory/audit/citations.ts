// A citation names lines and no revision, so the revision is found: the newest in which those lines say what the fact does.
import { diffCommits } from "../../git/diff.ts";
import { followLine } from "../../git/follow-line.ts";
import { readLog } from "../../git/history/log.ts";
import type { Snapshot } from "../../model/fix.ts";
import { INSPECTS, SANITIZER } from "../../review/flow/vocabulary.ts";
import { all } from "../../syntax/outline.ts";
import { readSource, type Source } from "../../syntax/source.ts";
import { codeOf, wordsOf } from "../../syntax/tokens.ts";
import type { Branch } from "../branch.ts";
import type { Citation } from "../facts/fact.ts";
import { unlessIncomplete } from "../past.ts";

export interface CheckedCitation extends Citation {
  status: "stands" | "moved" | "gone";
  /** Where the cited code is now. */
  now: Citation | null;
}

const MAX_VERSIONS = 50;

/** `helpers` are the names that the fact gives. Without any, a citation is of some guard. */
export async function checkCitation(branch: Branch, cited: Citation, helpers: string[]): Promise<CheckedCitation> {
  const supports = async (snapshot: Snapshot, citation: Citation): Promise<boolean> => {
    const source = await readSource(snapshot, citation.file);
    return source !== undefined && bearsOut(source, citation, helpers);
  };
  const standing = (now: Citation | null): CheckedCitation => ({
    ...cited,
    status: now === cited ? "stands" : now ? "moved" : "gone",
    now,
  });
  const { repository, snapshot } = branch;
  if (await supports(snapshot, cited)) return standing(cited);

  const wholeFile = { file: cited.file, lines: null };
  const isElsewhereInFile = helpers.length > 0 && (await supports(snapshot, wholeFile));
  const exists = (await readSource(snapshot, cited.file))?.lines.length ?? 0;
  for (const earlier of await versionsOf(branch, cited.file)) {
    // A file that is gone may have been renamed, whatever its lines said.
    const bore = await supports(earlier, cited);
    if (!bore && (exists > 0 || !(await readSource(earlier, cited.file)))) continue;
    const now = followed(await diffCommits(repository, earlier.revision, snapshot.revision), cited);
    if (now && (!bore || (await supports(snapshot, now)))) return standing(now);
    return standing(isElsewhereInFile ? wholeFile : null);
  }
  if (isElsewhereInFile) return standing(wholeFile);
  // Lines that never named the helper, such as a test or a setting, can only be seen to exist.
  return standing(exists >= (cited.lines?.[0] ?? 1) ? cited : null);
}

function bearsOut(source: Source, { lines }: Citation, helpers: string[]): boolean {
  const [first, last] = lines ?? [1, Infinity];
  const code = codeOf(source)
    .split("\n")
    .slice(first - 1, last)
    .join("\n");
  if (helpers.length === 0) return INSPECTS.test(code) || SANITIZER.test(code) || /basename|\.replace\(/.test(code);
  const words = wordsOf(code);
  return (
    helpers.some((name) => words.has(name)) ||
    all(source, "routines").some(
      ({ name = "", line, lastLine }) => helpers.includes(name) && line <= last && first <= lastLine,
    )
  );
}

async function versionsOf({ repository, snapshot }: Branch, file: string): Promise<Snapshot[]> {
  const range = [`--max-count=${MAX_VERSIONS}`, snapshot.revision, "--", file];
  const commits = await unlessIncomplete(readLog(repository, range, { env: { GIT_LITERAL_PATHSPECS: "1" } }));
  return commits.map(({ hash }) => repository.snapshot(hash));
}

function followed(changes: Parameters<typeof followLine>[0]["changes"], { file, lines }: Citation): Citation | null {
  if (!lines) {
    const renamed = changes.find(({ basePath }) => basePath === file)?.headPath;
    return renamed ? { file: renamed, lines } : null;
  }
  const count = Math.min(lines[1] - lines[0] + 1, 500);
  const places = Array.from({ length: count }, (_, offset) =>
    followLine({ changes }, { file, line: lines[0] + offset }),
  );
  const [first, ...others] = places.filter((place) => place !== undefined);
  if (!first) return null;
  const numbers = [first, ...others].filter((place) => place.file === first.file).map(({ line }) => line);
  return { file: first.file, lines: [Math.min(...numbers), Math.max(...numbers)] };
}
