import { closeSync, existsSync, openSync, readFileSync, readSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join } from "node:path";
import { isWithin } from "../model/paths.ts";
import { run } from "../process/run.ts";
import { findProgram } from "../sandbox/programs.ts";
import { SYSTEM_PATH } from "../sandbox/workspace.ts";
import type { Provision } from "./ecosystem.ts";
import { combine } from "./provision.ts";
import { wordsOf } from "./shell.ts";

const PROGRAM_PARTS = ["bin", "sbin", "shims", "lib", "lib64", "libexec", "include", "version", "versions"];
const DATA_PARTS = ["share"];
/** What particular installations need besides, each under a file that only such an installation has. */
const TOOLCHAIN_PARTS: Record<string, string[]> = {
  "pyvenv.cfg": ["pyvenv.cfg", "src"],
  "bin/javac": ["conf", "jmods", "jre", "release"],
  "lib/modules": ["conf", "release"],
  "bin/m2.conf": ["boot", "conf/logging"],
  "pkg/tool": ["pkg", "src", "go.env", "VERSION"],
  "conda-meta": ["ssl/cacert.pem", "ssl/cert.pem", "ssl/openssl.cnf"],
};

/** Asks one of the user's own tools about itself, away from the project. A version manager's shim needs the caller's environment. */
export async function askTool(program: string, args: string[], env = {}): Promise<string | undefined> {
  const found = isAbsolute(program) ? program : findProgram(program);
  if (!found) return undefined;
  const launch = { argv: [found, ...args], cwd: "/", env: { ...process.env, ...env } };
  const { code, stdout, stderr } = await run(launch, { timeoutMs: 30_000, maxOutputBytes: 1 << 20 });
  return code === 0 ? (stdout.length > 0 ? stdout : stderr).toString().trim() : undefined;
}

/** What the sandbox must show for a program to run: its installation, and its interpreter's. */
export function toolchainOf(program: string): Provision {
  const folder = dirname(program);
  const env: Provision["env"] = SYSTEM_PATH.split(":").includes(folder) ? {} : { PATH: folder };
  return { toolchains: foldersFor(program, 3), env };
}

/** The toolchains of the programs on the caller's PATH that a script names. */
export function toolchainsNamedIn(script: string): Provision {
  const programs = wordsOf(script).flatMap((word) => {
    const program = word.startsWith("/") ? findProgram(basename(word), dirname(word)) : undefined;
    return program ?? (/^[\w.+-]+$/.test(word) ? findProgram(word) : undefined) ?? [];
  });
  return combine(...[...new Set(programs)].map(toolchainOf));
}

function foldersFor(program: string, depth: number): string[] {
  const folders = [program, realpathSync(program)].flatMap(installationOf);
  const helpers = depth > 0 ? [interpreterOf(program), baseInterpreterOf(program)] : [];
  return [
    ...folders,
    ...helpers.flatMap((helper) => (helper && existsSync(helper) ? foldersFor(helper, depth - 1) : [])),
  ];
}

/** Only the parts that programs run from: anything else beside a `bin` folder may be private. */
function installationOf(program: string): string[] {
  const folder = dirname(program);
  const modules = /^.*?\/node_modules(?=\/)/.exec(program)?.[0];
  if (modules) return [modules];
  const prefix = ["bin", "sbin", "shims"].includes(basename(folder)) ? dirname(folder) : folder;
  if (["/", "/usr", "/usr/local"].includes(prefix) && prefix !== folder) return [];
  if (holdsHome(folder) || ["/tmp", "/opt", "/var/tmp"].includes(folder)) return [program];

  const has = (part: string): boolean => existsSync(join(prefix, part));
  // In ~/.local and the like, `share` is where programs keep their users' data and logins.
  const personal = holdsHome(prefix) || dirname(prefix) === homedir() || has(".git");
  const parts = [
    ...PROGRAM_PARTS,
    ...(personal ? [] : DATA_PARTS),
    ...Object.entries(TOOLCHAIN_PARTS).flatMap(([sign, own]) => (has(sign) ? own : [])),
  ];
  return [...(prefix === folder ? [program] : []), ...parts.filter(has).map((part) => join(prefix, part))];
}

function holdsHome(folder: string): boolean {
  return folder === "/" || isWithin(homedir(), folder);
}

function interpreterOf(program: string): string | undefined {
  const start = Buffer.alloc(256);
  const file = openSync(program, "r");
  readSync(file, start);
  closeSync(file);
  const [, first, second] = /^#!\s*(\S+)(?: +(?:-S +)?(\S+))?/.exec(start.toString()) ?? [];
  return first?.endsWith("/env") && second ? findProgram(second) : first;
}

/** A virtual environment holds only packages. Its standard library is in the installation that made it. */
function baseInterpreterOf(program: string): string | undefined {
  const settings = join(dirname(dirname(program)), "pyvenv.cfg");
  const home = existsSync(settings) && /^home\s*=\s*(.+)$/m.exec(readFileSync(settings, "utf8"))?.[1];
  return home ? findProgram("python3", home.trim()) : undefined;
}
