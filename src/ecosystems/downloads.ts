// Toolchains and servers that the machine lacks come from conda-forge. micromamba checks each package against its hash.
import { accessSync, constants, mkdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { causeIn } from "../model/causes.ts";
import { succeeded } from "../model/checks.ts";
import { findProgram } from "../sandbox/programs.ts";
import { WORKSPACE_ROOT } from "../sandbox/workspace.ts";
import { cached } from "./cache.ts";
import type { Project } from "./ecosystem.ts";
import { fetchInto } from "./fetching.ts";
import { workspaceWith } from "./provision.ts";
import { toolchainOf } from "./toolchains.ts";

const SETTINGS = {
  variables: /^(CONDA|MAMBA)_(CHANNEL_ALIAS|SSL_VERIFY)$/,
  files: [".condarc", ".mambarc", ".config/conda/.condarc", "/etc/conda/.condarc", ".netrc"],
};
const CREATE = "create --yes --override-channels --channel conda-forge";
const KEPT_DAYS = 90;

/** One folder for all of the user's repositories, or this repository's own where the home folder is read-only. */
export function toolsFolder({ cacheDir }: Project): string {
  const folder = resolve(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "fixtrial/tools");
  try {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
    return folder;
  } catch {
    return cacheDir;
  }
}

export function whyNoDownloads(): string | undefined {
  if (/^(off|no|false|0)$/i.test(process.env.FIXTRIAL_DOWNLOADS ?? "")) return "FIXTRIAL_DOWNLOADS is off.";
  return findProgram("micromamba") ? undefined : "With micromamba on the PATH, Fixtrial downloads it.";
}

/** The folder that holds these packages' `bin`, or why they cannot be had. */
export async function download(project: Project, packages: string[]): Promise<{ prefix: string } | string> {
  const [obstacle, micromamba = ""] = [whyNoDownloads(), findProgram("micromamba")];
  if (obstacle) return obstacle;
  const label = `${packages.join(" ")} from conda-forge, once for all your repositories`;
  const { folder, step } = await cached(toolsFolder(project), {
    name: packages[0]?.replace(/\W+/g, "-") ?? "",
    key: packages,
    label,
    keptDays: KEPT_DAYS,
    async fill(entry, place) {
      const [root, prefix] = [join(WORKSPACE_ROOT, "downloads"), join(WORKSPACE_ROOT, "env")];
      const places = ["--root-prefix", root, "--prefix", prefix, "--relocate-prefix", join(place, "env")];
      const command = { argv: [micromamba, ...CREATE.split(" "), ...places, ...packages], directory: "", label };
      const fetched = await fetchInto(project, workspaceWith(entry, toolchainOf(micromamba)), command, SETTINGS);
      // These name the address of each package, and a mirror's address may hold a token.
      for (const part of ["downloads", "env/conda-meta"]) await rm(join(entry, part), { recursive: true, force: true });
      mkdirSync(join(entry, "env/conda-meta"), { recursive: true });
      return fetched;
    },
  });
  return succeeded(step) ? { prefix: join(folder, "env") } : `Its download failed: ${causeIn(step.detail).what}`;
}

/** For a program whose version does not matter: the machine's, or else that of a package. */
export async function programOrDownload(
  project: Project,
  own: string | undefined,
  wanted: string,
  name: string,
): Promise<string | undefined> {
  if (own) return own;
  const found = await download(project, [wanted]);
  return typeof found === "string" ? undefined : join(found.prefix, "bin", name);
}
