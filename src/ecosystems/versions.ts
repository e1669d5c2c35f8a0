// Chooses the release series of a toolchain, such as 22 or 3.12, and provides it.
import { join, posix } from "node:path";
import coerce from "semver/functions/coerce.js";
import intersects from "semver/ranges/intersects.js";
import ltr from "semver/ranges/ltr.js";
import minVersion from "semver/ranges/min-version.js";
import validRange from "semver/ranges/valid.js";
import type { Snapshot } from "../model/fix.ts";
import { download, whyNoDownloads } from "./downloads.ts";
import type { Project, Provision } from "./ecosystem.ts";
import { folderOf, textOf, upwardFrom } from "./files.ts";

type Release = [series: string, month: string];

export interface Tool {
  name: string;
  /** Its package on conda-forge, then any that go with it. */
  packages: string[];
  /** Further packages for one series. */
  beside?: Record<string, string>;
  /** The month in which each series came out, oldest first. None before the first can load Fixtrial's sensor. */
  releases: Release[];
  /** Earlier ones, which can still run the project's own checks. */
  unwatched?: Release[];
  /** Files that hold nothing but a version. */
  versionFiles: string[];
  /** What `.tool-versions`, a Dockerfile's image and a workflow's `NAME-version` call it, as a pattern. */
  spelling: string;
  /** A newer release runs whatever an older one did. */
  staysCompatible?: boolean;
  /** How to install it by hand. */
  hint: string;
  /** What a download needs besides its folder and its `bin`. */
  fromDownload?(prefix: string): Provision["env"];
}

export interface Wishes {
  /** From the manifest, as npm writes ranges. */
  range?: string | undefined;
  /** The versions that the project's own files name. */
  named: string[];
  date?: Date | undefined;
}

/** A project, and the packages that it uses, take about this long to support a new series. */
const ADOPTION_MS = 183 * 24 * 60 * 60_000;
const compare = (a: string, b: string): number => a.localeCompare(b, "en", { numeric: true });

function seriesOf({ releases }: Tool, version: string): string {
  return version.split(".").slice(0, releases[0]?.[0].split(".").length).join(".");
}

function withUnwatched(tool: Tool): Tool {
  return { ...tool, releases: [...(tool.unwatched ?? []), ...tool.releases] };
}

export function adoptionOf(tool: Tool, version: string): Date | undefined {
  const month = withUnwatched(tool).releases.find(([series]) => series === seriesOf(tool, version))?.[1];
  return month ? new Date(Date.parse(month) + ADOPTION_MS) : undefined;
}

/** The series to download, or undefined where the machine's version serves. */
export function chooseSeries(tool: Tool, wishes: Wishes, machine: string | undefined): string | undefined {
  const known = tool.releases.map(([series]) => series);
  const [oldest = "", own] = [known[0], machine && seriesOf(tool, machine)];
  const supported = (version: string): string =>
    compare(seriesOf(tool, version), oldest) < 0 ? oldest : seriesOf(tool, version);
  const range = validRange(wishes.range, { loose: true }) ?? "*";
  const least = supported(minVersion(range)?.version ?? oldest);
  const fits = (series: string): boolean => series === least || intersects(series, range);
  const ownFits =
    own !== undefined && compare(own, oldest) >= 0 && fits(own) && !ltr(coerce(machine) ?? "0.0.0", range);
  if (ownFits && tool.staysCompatible) return undefined;

  const named = wishes.named.map(supported).filter(fits).sort(compare);
  if (named.length > 0)
    return ownFits && named.includes(own)
      ? undefined
      : (named.find((series) => own && compare(series, own) >= 0) ?? named.at(-1));
  const date = wishes.date ?? new Date();
  const released = tool.releases.find(([series]) => series === own)?.[1];
  if (ownFits && (!released || new Date(released) <= date)) return undefined;
  const chosen = known.findLast((series) => fits(series) && Number(adoptionOf(tool, series)) <= Number(date)) ?? least;
  return ownFits && chosen === own ? undefined : chosen;
}

/** The versions that the most deliberate kind of file names: a version file, else a Dockerfile, else the workflows. */
export async function versionsNamed(tool: Tool, base: Snapshot, directory: string): Promise<string[]> {
  const folders = upwardFrom(directory);
  const files = await base.files();
  const above = folders.flatMap((folder) => files.filter((file) => folderOf(file) === folder));
  const called = (name: RegExp): string[] => above.filter((file) => name.test(posix.basename(file)));
  const { spelling } = tool;
  const kinds: [files: string[], pattern: string][] = [
    [
      above.filter((file) => tool.versionFiles.includes(posix.basename(file))).slice(0, 1),
      String.raw`^\s*(?:v|\w+-)?(\d.*)`,
    ],
    [called(/^(\.tool-versions|\.?mise\.toml)$/).slice(0, 1), String.raw`^(?:${spelling})[ =]+"?(?:[a-z]+-)?(\d.*)`],
    [
      called(/^(Dockerfile|Containerfile)$/).slice(0, 1),
      String.raw`^FROM +(?:--\S+ +)?(?:\S+/)?(?:${spelling}):(\d[\d.]*)`,
    ],
    [
      files.filter((file) => /^(\.github\/workflows\/[^/]+|\.travis)\.ya?ml$/.test(file)),
      String.raw`^[ -]*(?:${spelling})(?:[-_]versions?)?: *(["'\d[].*|(?:\s+- *["']?\d.*)+)`,
    ],
  ];
  const parts = tool.releases[0]?.[0].split(".").length ?? 1;
  for (const [paths, pattern] of kinds) {
    const text = (await Promise.all(paths.map((path) => textOf(base, path)))).join("\n").replace(/#.*/g, "");
    const versions = [...text.matchAll(new RegExp(pattern, "gim"))]
      .flatMap(([, list = ""]) => list.match(/(?<![\w.])\d+(\.\d+)*/g) ?? [])
      .filter((version) => version.split(".").length >= parts);
    if (versions.length > 0) return versions;
  }
  return [];
}

/**
 * The machine's toolchain where it suits the project, and else a download. Without one the machine's is tried all the
 * same. Text says how to get a toolchain that is missing.
 */
export async function provide(
  project: Project,
  tool: Tool,
  machine: (Provision & { version: string }) | undefined,
  range?: string,
): Promise<Provision | string> {
  const { base } = project.fix;
  const [named, date] = await Promise.all([versionsNamed(tool, base, project.directory), base.date?.()]);
  const [watched, asked] = [tool, withUnwatched(tool)].map((each) =>
    chooseSeries(each, { range, named, date }, machine?.version),
  );
  if (project.isUnwatched) return provideSeries(project, tool, machine, asked);
  const provided = await provideSeries(project, tool, machine, watched);
  const isTooNew = asked !== undefined && compare(asked, tool.releases[0]?.[0] ?? "") < 0;
  return typeof provided === "string" || !isTooNew ? provided : { ...provided, isTooNew };
}

async function provideSeries(
  project: Project,
  tool: Tool,
  machine: (Provision & { version: string }) | undefined,
  series: string | undefined,
): Promise<Provision | string> {
  // A module that runs alone has to start at once, and needs no more than a toolchain that can read it.
  if (!series || (machine && project.isAlone && compare(series, machine.version) < 0)) return machine ?? tool.hint;

  const [first, ...others] = tool.packages;
  const found = await download(project, [`${first}=${series}`, ...others, tool.beside?.[series] ?? []].flat());
  // conda-forge leaves out some series that were short-lived.
  const next = tool.releases.find(([known]) => compare(known, series) >= 0)?.[0];
  if (typeof found === "string" && next && next !== series && !project.isUnwatched && !whyNoDownloads())
    return provideSeries(project, tool, machine, next);
  if (typeof found === "string") {
    const note = `The project calls for ${tool.name} ${series}, and the machine's ${machine?.version} was used. ${found}`;
    return machine ? { ...machine, notes: [note] } : `${tool.hint}. ${found}`;
  }
  return {
    toolchains: [found.prefix],
    env: { PATH: join(found.prefix, "bin"), ...tool.fromDownload?.(found.prefix) },
    version: series,
    notes: [`The project ran on ${tool.name} ${series} from conda-forge.`],
  };
}

/** How far back to resolve versions that no lockfile holds. Undefined for a base that is nearly of today. */
export async function resolutionDate(base: Snapshot, earliest?: Date): Promise<string | undefined> {
  const time = Math.max(Number((await base.date?.()) ?? Date.now()), Number(earliest ?? 0));
  const DAY_MS = 24 * 60 * 60_000;
  return Date.now() - time > 30 * DAY_MS ? new Date(time + DAY_MS).toISOString().slice(0, 10) : undefined;
}
