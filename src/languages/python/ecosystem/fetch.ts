import { existsSync } from "node:fs";
import { mkdtemp, readFile, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { type Step, succeeded } from "../../../model/checks.ts";
import { findProgram } from "../../../sandbox/programs.ts";
import { WORKSPACE_ROOT } from "../../../sandbox/workspace.ts";
import { cached } from "../../../ecosystems/cache.ts";
import { toolsFolder } from "../../../ecosystems/downloads.ts";
import type { Installation, Project, Provision } from "../../../ecosystems/ecosystem.ts";
import { fetchInto } from "../../../ecosystems/fetching.ts";
import { workspaceWith } from "../../../ecosystems/provision.ts";
import { concealReceipts } from "../../../ecosystems/receipts.ts";
import { quote, shell } from "../../../ecosystems/shell.ts";
import { ABSENT } from "../../../ecosystems/steps.ts";
import { toolchainOf } from "../../../ecosystems/toolchains.ts";
import type { Indexes } from "./indexes.ts";
import { nameOf, type Requirements } from "./requirements.ts";

/** One run of the installer. */
export interface Round extends Pick<Requirements, "packages" | "pins"> {
  wheelsOnly?: boolean;
  /** No version is taken that came out after this day. */
  before?: string | undefined;
  withoutDependencies?: boolean;
}

export type Origins = Pick<Requirements, "options" | "indexes">;
export type Installer = (round: Round) => Promise<Step>;

export const VENV = join(WORKSPACE_ROOT, ".venv");

/** A later file overrides an earlier one. */
const PIP_FILES = ["/etc/pip.conf", ".pip/pip.conf", ".config/pip/pip.conf"];
const SETTINGS = {
  variables: /^PIP_(?!USER$|TARGET$|PREFIX$|CACHE_DIR$)|^UV_(INDEX|DEFAULT_INDEX|EXTRA_INDEX|INSECURE_HOST|HTTP_)/,
  files: [...PIP_FILES, ".netrc", ".config/uv/uv.toml", "/etc/uv/uv.toml"],
};
/** uv does not read pip's settings. These are its variables for them. */
const FROM_PIP = {
  "index-url": "UV_INDEX_URL",
  "extra-index-url": "UV_EXTRA_INDEX_URL",
  "find-links": "UV_FIND_LINKS",
  "trusted-host": "UV_INSECURE_HOST",
  cert: "SSL_CERT_FILE",
  "client-cert": "SSL_CLIENT_CERT",
};
/** A private index is often signed by an authority that only the machine knows. uv has renamed that setting. */
const UV_SETTINGS = { UV_NATIVE_TLS: "true", UV_SYSTEM_CERTS: "true", UV_NO_WRAP: "1", UV_PYTHON_DOWNLOADS: "never" };
const NOT_THE_CODE = /No solution found|Failed to fetch/;
/** A compiler's log would push the package's name out of the output that is kept. */
const BRIEFLY = '>"$TMPDIR/log" 2>&1 || { head -n 4 "$TMPDIR/log"; tail -n +5 "$TMPDIR/log" | tail -n 8; exit 1; }';

/**
 * Runs uv in a folder, into its `.venv` or with `bare` into its `packages`. Where the project has indexes of its own, a name
 * comes from the first that has it. Otherwise the highest version is taken, as pip does.
 */
export async function openInstaller(
  project: Project,
  folder: string,
  python: Provision,
  { options, indexes }: Origins,
  bare = false,
): Promise<Installer> {
  const [uv, fromPip, lists] = await Promise.all([
    fetchUv(project, python),
    pipSettings(),
    mkdtemp(join(project.scratch, "uv-")),
  ]);
  const hasIndexes = indexes.index.length > 0;
  // The environment would override the project's own default index.
  if (indexes.index.some((index) => index.default) || options.some((line) => /^(-i|--index-url)/.test(line)))
    delete fromPip.UV_INDEX_URL;
  if (hasIndexes) delete fromPip.UV_EXTRA_INDEX_URL;
  const env = {
    ...UV_SETTINGS,
    UV_CACHE_DIR: join(lists, "cache"),
    UV_LINK_MODE: "copy",
    ...fromPip,
    ...poetryLogins(),
  };

  return async ({ packages, pins, wheelsOnly, before, withoutDependencies }) => {
    if (!succeeded(uv.step)) return uv.step;
    await writeFile(join(lists, "packages.txt"), [...options, ...packages].join("\n"));
    await writeFile(join(lists, "pins.txt"), pins.join("\n"));
    await writeFile(join(lists, "pyproject.toml"), await uvProject(indexes, packages));
    const install = [
      `uv pip install --quiet --directory ${quote(lists)} -r pyproject.toml -r packages.txt -c pins.txt`,
      // A cache on disk would serve no later round, and takes long to remove.
      bare ? `--python python3 --target ${WORKSPACE_ROOT}/packages --no-cache` : `--python ${VENV}`,
      !hasIndexes && "--index-strategy unsafe-best-match",
      wheelsOnly && "--no-build",
      before && `--exclude-newer ${before}`,
      withoutDependencies && "--no-deps --no-sources",
    ];
    const prepare = bare
      ? ""
      : `[ -d .venv ] || uv venv --quiet --no-config --no-project --python python3 .venv || exit; `;
    const argv = shell(`${prepare}${install.filter(Boolean).join(" ")} ${BRIEFLY}`);
    const command = { argv, directory: "", env, label: "pip install", unavailable: NOT_THE_CODE };
    const settings = { ...SETTINGS, projectTexts: [...options, ...packages] };
    const step = await fetchInto(project, workspaceWith(folder, uv, python), command, settings, [lists]);
    await concealReceipts([join(folder, bare ? "packages" : ".venv")]);
    return step;
  };
}

/** The machine's uv, or one from pip. From 0.7, it stops at an index that refuses the login, and does not go on to PyPI. */
async function fetchUv(project: Project, python: Provision): Promise<Installation> {
  const own = findProgram("uv");
  if (own) return { step: ABSENT, ...toolchainOf(own) };
  const pip =
    "-m pip install --quiet --no-input --disable-pip-version-check --no-cache-dir --only-binary :all: --target . 'uv>=0.7,<1'";
  const script = `python3 ${pip} || { python3 -m venv "$TMPDIR/pip" && "$TMPDIR/pip/bin/python" ${pip}; }`;
  const command = { argv: shell(script), directory: "", label: "pip install uv", unavailable: /^/ };
  const { folder, step } = await cached(toolsFolder(project), {
    name: "uv",
    key: pip,
    label: command.label,
    fill: (entry) => fetchInto(project, workspaceWith(entry, python), command, SETTINGS),
  });
  return { step, toolchains: [join(folder, "bin")], env: { PATH: join(folder, "bin") } };
}

async function pipSettings(): Promise<Record<string, string>> {
  const files = [...PIP_FILES, process.env.PIP_CONFIG_FILE ?? []].flat().map((file) => resolve(homedir(), file));
  const text = (await Promise.all(files.filter(existsSync).map((file) => readFile(file, "utf8")))).join("\n");
  const settings = Object.entries(FROM_PIP).map(([key, name]): [string, string] => {
    const written = [
      ...text.matchAll(new RegExp(`^${key.replaceAll("-", "[-_]")} *[=:](.*(?:\\r?\\n[ \\t]+.*)*)`, "gm")),
    ].at(-1)?.[1];
    const values = (process.env[`PIP_${key.toUpperCase().replaceAll("-", "_")}`] ?? written)?.match(/\S+/g) ?? [];
    // A folder of this machine is not there in the sandbox.
    return [name, key === "find-links" ? values.filter((value) => /^https?:/.test(value)).join(",") : values.join(" ")];
  });
  return Object.fromEntries(
    settings.filter(([name, value]) => value && !(name.startsWith("UV_") && process.env[name])),
  );
}

/** uv ties a package to its index only where a project declares both. */
async function uvProject(indexes: Indexes, packages: string[]): Promise<string> {
  const { stringify } = await import("smol-toml");
  const pinned = new Set(Object.keys(indexes.sources).map(nameOf));
  const dependencies = packages.filter((line) => pinned.has(nameOf(line)));
  return stringify({ project: { name: "fixtrial-dependencies", version: "0", dependencies }, tool: { uv: indexes } });
}

/** Poetry's variables for an index's login, under uv's names. */
function poetryLogins(): Record<string, string> {
  const logins = Object.entries(process.env).filter(([name]) => name.startsWith("POETRY_HTTP_BASIC_"));
  return Object.fromEntries(logins.map(([name, value = ""]) => [name.replace("POETRY_HTTP_BASIC", "UV_INDEX"), value]));
}
