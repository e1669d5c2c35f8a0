import type { Snapshot } from "../../../model/fix.ts";
import { inRepository, textOf, textsOf } from "../../../ecosystems/files.ts";
import { manifestOf } from "../../../ecosystems/package-json.ts";

export interface Manager {
  program: "npm" | "pnpm" | "yarn" | "bun";
  /** The registry package that holds the program. npm comes with Node. */
  package?: string;
  /** Where in `node_modules` the program lies, if not in `.bin`. */
  programs?: string;
  /** Other names that it is started by. */
  aliases?: string[];
  lockfile: string;
  /** Arguments that install exactly the lockfile, and that install whatever the manifests allow. Neither runs scripts. */
  frozen: string[];
  loose: string[];
  env?: Record<string, string>;
}

/** By itself npm waits over a minute for each address that is gone. */
const NPM_RETRIES = ["--fetch-retry-mintimeout=1000", "--fetch-retry-maxtimeout=4000"];
const NPM_QUIET = ["--ignore-scripts", "--no-audit", "--no-fund", "--include=dev", ...NPM_RETRIES];
/** The store would otherwise be made inside the project, because the home folder is on another file system. */
const PNPM = [
  "install",
  "--ignore-scripts",
  "--store-dir=/tmp/pnpm-store",
  "--package-import-method=copy",
  "--config.engine-strict=false",
];
const YARN_CLASSIC = ["install", "--ignore-scripts", "--ignore-engines", "--non-interactive", "--production=false"];
const YARN_BERRY = ["install", "--mode=skip-build"];

const BUN = ["install", "--ignore-scripts", "--backend=copyfile", "--cache-dir=/tmp/bun-cache"];

const LOCKFILES = {
  pnpm: ["pnpm-lock.yaml", "pnpm-workspace.yaml"],
  npm: ["package-lock.json", "npm-shrinkwrap.json"],
  yarn: ["yarn.lock"],
  bun: ["bun.lock", "bun.lockb"],
};
const PNPM_FOR_LOCKFILE: Record<string, string> = { 5: "7", 6: "8" };

export interface InstallCommand {
  program: string;
  options: string[];
}

/** The commands with which base's Dockerfiles and workflows install all its dependencies. */
export async function installCommandsOf(base: Snapshot): Promise<InstallCommand[]> {
  const scripts = await textsOf(base, /(^|\/)Dockerfile$|^\.github\/workflows\//);
  const commands = scripts.matchAll(
    /^[^#\n]*?\b(npm|pnpm|yarn|bun)(?: (?:ci|install|i)|(?= --frozen))((?: +-\S+)*) *(?:$|[&;|#\\])/gm,
  );
  return [...commands]
    .map(([, program = "", options = ""]) => ({ program, options: options.trim().split(/ +/) }))
    .filter(({ options }) => !options.some((option) => /^(-g|--global)$/.test(option)));
}

/** A repository may hold several lockfiles or none. The manager that it is deployed or tested with decides then. */
async function lockedWith(base: Snapshot, root: string): Promise<string | undefined> {
  const files = new Set(await base.files());
  const present = Object.entries(LOCKFILES).flatMap(([program, names]) =>
    names.some((name) => files.has(inRepository(root, name))) ? program : [],
  );
  if (present.length === 1) return present[0];
  const used = (await installCommandsOf(base)).map(({ program }) => program);
  // Only npm resolves as of a date, so without a lockfile it stays wherever the authors use it too.
  if (present.length === 0) return used.includes("npm") ? "npm" : used[0];
  return present.find((program) => used.includes(program)) ?? present[0];
}

/** The package manager that base's `packageManager` or lockfile names. */
export async function managerOf(base: Snapshot, root: string): Promise<Manager> {
  const [pnpm, yarn, shrinkwrap] = await Promise.all(
    ["pnpm-lock.yaml", "yarn.lock", "npm-shrinkwrap.json"].map((name) => textOf(base, root, name)),
  );
  const [, named, version] =
    /^(npm|pnpm|yarn|bun)@(\d[\w.-]*)/.exec((await manifestOf(base, root)).packageManager ?? "") ?? [];
  const program = named ?? (await lockedWith(base, root));

  if (program === "bun") {
    // The package `bun` only chooses one of these, in an install script.
    const name = `@oven/bun-${process.platform}-${process.arch === "arm64" ? "aarch64" : process.arch}`;
    return {
      program,
      package: `${name}@${version ?? "1"}`,
      programs: `${name}/bin`,
      aliases: ["bunx"],
      lockfile: "bun.lock",
      frozen: [...BUN, "--frozen-lockfile"],
      loose: BUN,
    };
  }
  if (program === "pnpm") {
    const format = /^lockfileVersion: '?(\d+)/.exec(pnpm ?? "")?.[1] ?? "";
    return {
      program,
      package: `pnpm@${version ?? PNPM_FOR_LOCKFILE[format] ?? "10"}`,
      lockfile: "pnpm-lock.yaml",
      frozen: [...PNPM, "--frozen-lockfile"],
      loose: [...PNPM, "--no-frozen-lockfile"],
    };
  }
  if (program === "yarn" && (version ? !version.startsWith("1.") : yarn?.includes("__metadata:"))) {
    return {
      program,
      package: `@yarnpkg/cli-dist@${version ?? (/__metadata:\s+version: [4-6]\b/.test(yarn ?? "") ? "3" : "4")}`,
      lockfile: "yarn.lock",
      frozen: [...YARN_BERRY, "--immutable"],
      loose: [...YARN_BERRY, "--no-immutable"],
      // Plug'n'Play works only under `yarn`, and the project's commands are run directly.
      env: { YARN_NODE_LINKER: "node-modules", YARN_ENABLE_SCRIPTS: "false", YARN_ENABLE_TELEMETRY: "false" },
    };
  }
  if (program === "yarn") {
    return {
      program,
      package: `yarn@${version ?? "1"}`,
      lockfile: "yarn.lock",
      frozen: [...YARN_CLASSIC, "--frozen-lockfile"],
      loose: YARN_CLASSIC,
    };
  }
  return {
    program: "npm",
    lockfile: shrinkwrap ? "npm-shrinkwrap.json" : "package-lock.json",
    frozen: ["ci", ...NPM_QUIET],
    loose: ["install", ...NPM_QUIET],
  };
}
