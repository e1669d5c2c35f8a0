// Reads from git history what was built on a helper: the commits that call it, and the functions that wrap or copy it.
import type { Commit } from "../../git/history/log.ts";
import type { Place } from "../../model/alert.ts";
import type { Snapshot } from "../../model/fix.ts";
import { isTestFile } from "../../model/language.ts";
import { callsNamed, definitionsNamed } from "../../review/conventions/helpers.ts";
import { Codebase, type Located } from "../../review/flow/codebase.ts";
import type { Call, Routine } from "../../syntax/outline.ts";
import type { Branch } from "../branch.ts";
import type { Link } from "../events.ts";
import { commitsNaming } from "../past.ts";
import { copiesOf, isCopy, wrapperAround } from "./kin.ts";

export interface Lineage {
  /** The bad helper first. */
  helpers: string[];
  commits: Map<string, Commit>;
  links: Link[];
  /** Of all the helpers, on the branch today. */
  calls: Place[];
}

interface Helper {
  name: string;
  /** The files that have defined it. Empty until its first definition is met, and for a library's function. */
  homes: Set<string>;
  /** The commit from which it depends on the bad helper. */
  since?: Commit;
}

export async function lineageOf(branch: Branch, name: string): Promise<Lineage> {
  const helpers = new Map<string, Helper>([[name, { name, homes: new Set() }]]);
  const lineage: Pick<Lineage, "commits" | "links"> = { commits: new Map(), links: [] };
  const link = (from: string, relation: Link["relation"], to: string): void => {
    if (!lineage.links.some((known) => known.from === from && known.to === to)) {
      lineage.links.push({ from, to, relation, inferred: true });
    }
  };
  const derive = (
    parent: Helper,
    relation: Link["relation"],
    { source, at }: Located<Routine>,
    since?: Commit,
  ): void => {
    if (!at.name || helpers.has(at.name)) return;
    helpers.set(at.name, { name: at.name, homes: new Set([source.file]), since });
    link(`helper:${parent.name}`, relation, `helper:${at.name}`);
  };

  // A map is iterated into what is added meanwhile, so derived helpers get their turn.
  for (const helper of helpers.values()) {
    const before = helper.since?.parents.map((parent) => `^${parent}`) ?? [];
    const range = ["--reverse", "--no-merges", "--raw", branch.snapshot.revision, ...before];
    for (const commit of await commitsNaming(branch.repository, [helper.name], range)) {
      const { defines, added } = await changeTo(helper, commit, branch);
      if (!defines && added.length === 0) continue;
      lineage.commits.set(commit.hash, commit);
      if (defines && helper.name === name) link(`fix:${commit.hash}`, "taught", `helper:${name}`);
      else link(`helper:${helper.name}`, "reused by", `fix:${commit.hash}`);
      for (const wrapper of added.flatMap((call) => wrapperAround(call) ?? []))
        derive(helper, "wrapped by", wrapper, commit);
    }
    const originals = definitionsNamed(branch.codebase, helper.name).filter(({ source }) =>
      helper.homes.has(source.file),
    );
    for (const copy of originals.flatMap((original) => copiesOf(branch.codebase, original)))
      derive(helper, "copied as", copy);
  }
  const calls = [...helpers.values()]
    .flatMap((helper) => callsOf(helper, branch.codebase))
    .map(({ source, at }) => ({ file: source.file, line: at.line }));
  return { ...lineage, helpers: [...helpers.keys()], calls };
}

/** Whether a commit first writes the helper, and its calls when there are more than before. Moving code adds none. */
async function changeTo(
  helper: Helper,
  commit: Commit,
  { repository }: Branch,
): Promise<{ defines: boolean; added: Located<Call>[] }> {
  const files = commit.files.map(({ path }) => path).filter((path) => !isTestFile(path));
  const read = (snapshot: Snapshot): Promise<Codebase> => Codebase.around(snapshot, files, 0);
  const [parent] = commit.parents;
  const [before, after] = [
    parent && (await read(repository.snapshot(parent))),
    await read(repository.snapshot(commit.hash)),
  ];
  const isChanged = ({ source }: Located<unknown>): boolean => files.includes(source.file);
  const isHome = ({ source }: Located<unknown>): boolean => helper.homes.has(source.file);

  const [was, is] = [before ? definitionsNamed(before, helper.name) : [], definitionsNamed(after, helper.name)];
  const defines = helper.homes.size === 0 && is.some(isChanged);
  const hasLeft = was.filter(isHome).length > is.filter(isHome).length;
  const originals =
    helper.homes.size > 0
      ? definitionsNamed(await Codebase.around(repository.snapshot(commit.hash), [...helper.homes], 0), helper.name)
      : [];
  for (const definition of is.filter(isChanged)) {
    // Any other function of the same name is a stranger.
    if (defines || hasLeft || originals.some((original) => isHome(original) && isCopy(original, definition))) {
      helper.homes.add(definition.source.file);
    }
  }

  const callsIn = (codebase: Codebase): Located<Call>[] => callsOf(helper, codebase).filter(isChanged);
  const [earlier, calls] = [before ? callsIn(before) : [], callsIn(after)];
  return { defines, added: calls.length > earlier.length ? calls : [] };
}

function callsOf({ name, homes }: Helper, codebase: Codebase): Located<Call>[] {
  return callsNamed(codebase, name).filter(({ source, at }) => {
    const definitions = codebase.definitionsOf(source, at);
    // An unresolved call comes through a package's index or from a library. A method of that name does not.
    return definitions.length > 0 ? definitions.some((found) => homes.has(found.source.file)) : at.callee === name;
  });
}
