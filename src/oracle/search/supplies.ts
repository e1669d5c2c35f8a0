// An ordinary input has to really work, so it is given the files and programs that it went looking for.
import { posix as path } from "node:path";
import type { Action, Circumstances } from "../../model/action.ts";
import { languageOf } from "../../model/language.ts";
import { eventsOf, type Trace } from "../../model/trace.ts";
import { isWithin } from "../../model/paths.ts";
import { textOf } from "../../weaknesses/grammar/text.ts";
import { sampleArchives, unpacksArchives } from "../discover/arguments.ts";
import { slotsOf, valueAt, withValue } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import type { Material } from "./material.ts";
import { troubledPrograms } from "./programs.ts";

const LISTS_FOLDER = /dir$/;
/** What a supplied folder holds. */
const LISTED = "sample.txt";
const EMPTY_REPOSITORY = {
  ".git/HEAD": "ref: refs/heads/main\n",
  ".git/config": "[user]\nname = Sample\nemail = sample@example.test\n",
  ".git/objects/": "",
  ".git/refs/": "",
};

/** The input with the files that it missed: all of them, then each alone, then each as a folder. */
export function withMissingFiles(action: Action, trace: Trace, { folders, contentOf }: Material): Action[] {
  const texts = slotsOf(action).map((slot) => path.basename(textOf(valueAt(action, slot) ?? null)));
  // A module that an import looks for in vain is no data, and a made-up one would break the next import.
  const isModule = (file: string): boolean => languageOf(file) !== undefined && !texts.includes(path.basename(file));
  const missed = eventsOf(trace, "file")
    .filter((file) => file.missing && !file.operation.startsWith("mk") && !isModule(file.path))
    .filter((file) => folders.some((folder) => isWithin(file.path, folder)));
  const paths = [
    ...new Set(
      missed.map(({ path: file, writes, operation }) =>
        writes ? `${path.dirname(file)}/` : LISTS_FOLDER.test(operation) ? `${file}/${LISTED}` : file,
      ),
    ),
  ];
  const supplied = (some: string[]): Action => {
    const files = { ...action.files, ...Object.fromEntries(some.map((file) => [file, contentOf(file)])) };
    // A path cannot be a file and hold another.
    const isFolder = (file: string): boolean => Object.keys(files).some((other) => other.startsWith(`${file}/`));
    return { ...action, files: Object.fromEntries(Object.entries(files).filter(([file]) => !isFolder(file))) };
  };
  const asFolders = paths
    .filter((file) => !file.endsWith("/"))
    .flatMap((file) => [[`${file}/${LISTED}`], [`${file}/`]]);
  return (paths.length === 0 ? [] : [paths, ...paths.toReversed().map((file) => [file]), ...asFolders]).map(supplied);
}

/** For a line that decodes or unpacks: where a call names a missing file, it gets one with each sample in it. */
export function withFilesAsDocuments(action: Action, trace: Trace, target: Target): Action[] {
  const { probing, scene } = target;
  const samples = unpacksArchives(target) ? sampleArchives(target) : probing.decoded ? probing.samples(scene) : [];
  if (action.kind !== "call") return [];
  const missed = eventsOf(trace, "file").flatMap((file) =>
    file.missing && !file.writes ? path.basename(file.path) : [],
  );
  return slotsOf(action).flatMap((slot) => {
    const name = path.basename(textOf(valueAt(action, slot) ?? null));
    return missed.includes(name) && slot.place === "argument"
      ? samples.map((content) => withValue(action, slot, { $fixtrial: "file", name, content }))
      : [];
  });
}

/** What would let the programs work that an action failed at: a repository for git, or else stand-ins. */
export function suppliesFor({ files = {}, programs }: Action, traces: Trace[]): Circumstances[] {
  const troubled: Circumstances["programs"] = Object.assign({}, ...traces.map(troubledPrograms));
  const lacksRepository = !(".git/HEAD" in files) && JSON.stringify(traces).includes("not a git repository");
  return [
    ...(lacksRepository ? [{ files: { ...files, ...EMPTY_REPOSITORY } }] : []),
    ...(Object.keys(troubled ?? {}).some((name) => !programs?.[name])
      ? [{ programs: { ...programs, ...troubled } }]
      : []),
  ];
}
