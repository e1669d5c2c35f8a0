import type { Place } from "../model/alert.ts";
import type { FileChange, Snapshot } from "../model/fix.ts";
import { groupBy } from "../model/groups.ts";
import { importsOf } from "../syntax/imports.ts";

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

/** The alerts whose flow, or a file that it imports, the diff touches. */
export async function touchedBy<T>(diff: Diff, items: T[], placesOf: (item: T) => Place[]): Promise<T[]> {
  const near = await candidatesByChangedFile(
    diff,
    items.map((item) => ({ item, places: placesOf(item) })),
  );
  const picked = new Set([...near.values()].flat().map(({ item }) => item));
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
