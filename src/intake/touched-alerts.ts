import type { Place } from "../model/alert.ts";
import type { FileChange, Hunk, Snapshot } from "../model/fix.ts";
import { groupBy } from "../model/groups.ts";
import { importsOf } from "../syntax/imports.ts";
import { all, covers, holds, routinesAround, type Span } from "../syntax/outline.ts";
import { readSource, type Source } from "../syntax/source.ts";

interface Diff {
  base: Snapshot;
  changes: FileChange[];
  /** The files of base. */
  files: readonly string[];
}

interface Candidate<T> {
  item: T;
  /** The flow and the sink. */
  places: Place[];
}

/**
 * The alerts whose flow, or a file that it imports, the diff touches. Where the changes to a file plainly serve some of
 * its alerts, the others are left out: a fix for one handler is not on trial for the handler beside it.
 */
export async function touchedBy<T>(diff: Diff, items: T[], placesOf: (item: T) => Place[]): Promise<T[]> {
  const near = await candidatesByChangedFile(
    diff,
    items.map((item) => ({ item, places: placesOf(item) })),
  );
  const chosen = new Set<Candidate<T>>();
  const unexplained: Candidate<T>[][] = [];

  for (const { basePath, hunks } of diff.changes) {
    const candidates = near.get(basePath ?? "") ?? [];
    const source = basePath !== null && candidates.length > 0 ? await readSource(diff.base, basePath) : undefined;
    if (!source) continue;
    if (!source.language) candidates.forEach((candidate) => chosen.add(candidate));
    for (const hunk of source.language ? hunks : []) {
      for (const candidate of await servedBy(hunk, source, candidates, diff.base)) chosen.add(candidate);
    }
    unexplained.push(candidates);
  }
  const rest = unexplained.filter((candidates) => !candidates.some((candidate) => chosen.has(candidate))).flat();
  const picked = new Set([...chosen, ...rest].map(({ item }) => item));
  return items.filter((item) => picked.has(item));
}

async function candidatesByChangedFile<T>(
  { base, changes, files }: Diff,
  candidates: Candidate<T>[],
): Promise<Map<string, Candidate<T>[]>> {
  const changed = new Set(changes.map(({ basePath }) => basePath));
  const onFlows = new Set(candidates.flatMap(({ places }) => places.map(({ file }) => file)));
  const reached = new Map(
    await Promise.all(
      [...onFlows].map(
        async (file) =>
          [
            file,
            [file, ...importsOf(file, (await base.read(file)) ?? "", files)].filter((path) => changed.has(path)),
          ] as const,
      ),
    ),
  );
  const links = candidates.flatMap((candidate) =>
    [...new Set(candidate.places.flatMap(({ file }) => reached.get(file) ?? []))].map((file) => ({ file, candidate })),
  );
  return new Map(
    [...groupBy(links, ({ file }) => file)].map(([file, group]) => [file, group.map(({ candidate }) => candidate)]),
  );
}

/** The alerts nearest to a hunk: those inside, or naming, the innermost declaration around it that has any. */
async function servedBy<T>(
  hunk: Hunk,
  source: Source,
  candidates: Candidate<T>[],
  base: Snapshot,
): Promise<Candidate<T>[]> {
  const removed = { line: hunk.baseStart, lastLine: hunk.baseStart + hunk.removed.length - 1 };
  // For a pure insertion `lastLine` is the line above it.
  const isEdited = (span: Span): boolean => span.line <= removed.lastLine && removed.line <= span.lastLine;
  const routines = all(source, "routines").filter(isEdited);
  const innermost = routines.filter((routine) => !routines.some((inner) => inner !== routine && holds(routine, inner)));
  const constants =
    routines.length > 0
      ? []
      : all(source, "bindings")
          .filter(isEdited)
          .flatMap(({ names }) => names);

  const matching = async (span: Pick<Span, "line" | "lastLine">, names: string[]): Promise<Candidate<T>[]> => {
    const serves = async (place: Place): Promise<boolean> =>
      (place.file === source.file && span.line <= place.line && place.line <= span.lastLine) ||
      (names.length > 0 && (await wordsAround(place, base)).some((word) => names.includes(word)));
    const verdicts = await Promise.all(
      candidates.map(async ({ places }) => (await Promise.all(places.map(serves))).includes(true)),
    );
    return candidates.filter((_, index) => verdicts[index]);
  };

  let served = await matching(removed, constants);
  for (const edited of innermost) {
    let found: Candidate<T>[] = [];
    for (const routine of routinesAround(source, edited)) {
      if (found.length === 0) found = await matching(routine, routine.name ? [routine.name] : []);
    }
    // Any of them may call this function through another.
    served = served.concat(found.length > 0 ? found : candidates);
  }
  return served;
}

/** The words of the function that holds a place, or of its line. */
async function wordsAround({ file, line }: Place, base: Snapshot): Promise<string[]> {
  const source = await readSource(base, file);
  const routine = source && all(source, "routines").findLast((span) => covers(span, line) && span.lastLine > span.line);
  return (routine?.node.text() ?? source?.lines[line - 1])?.match(/[\w$]+/g) ?? [];
}
