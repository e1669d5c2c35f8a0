import { existsSync, lstatSync, readdirSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { isWithin } from "../model/paths.ts";
import type { Job, Layer, Workspace } from "./sandbox.ts";
import { TOOL_CACHE } from "./workspace.ts";

/** Not all of `/usr`: container images keep the checkout in `/usr/src`. */
const PROGRAM_FOLDERS = ["bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share"];
const SYSTEM_FOLDERS = ["", "/usr", "/usr/local"].flatMap((top) => PROGRAM_FOLDERS.map((name) => `${top}/${name}`));

/** What programs need of `/etc`. None of it holds credentials. */
const SYSTEM_SETTINGS =
  /^(alternatives|ld\.so\.cache|os-release|mime\.types|protocols|services|fonts|java(-.*)?|python3.*)$/;
const PUBLIC_CERTIFICATES = ["/etc/ssl/certs", "/etc/ssl/openssl.cnf", "/etc/pki/ca-trust", "/etc/pki/tls/certs"];

const CACHE_BYTES = 512 * 1024 ** 2;

/** The machine's programs and libraries, read-only. */
export function systemMounts(): string[] {
  const settings = readdirSync("/etc").filter((name) => SYSTEM_SETTINGS.test(name));
  return [
    ...SYSTEM_FOLDERS.filter(existsSync).flatMap(mirror),
    ...[...settings.map((name) => `/etc/${name}`), ...PUBLIC_CERTIFICATES].filter(existsSync).flatMap(readOnly),
  ];
}

export interface JobMounts {
  options: string[];
  /** Pairs of source and target, to be copied inside the sandbox before the job's command runs. */
  copies: string[];
}

/** What one job sees beyond the system. Without overlays, what it may change is copied and the rest is read-only. */
export function jobMounts(workspace: Workspace, job: Job, hasOverlay: boolean): JobMounts {
  const shown = [...(workspace.toolchains ?? []), ...(job.readable ?? [])];
  const options = [...new Set(shown)]
    .filter((path) => ![...SYSTEM_FOLDERS, ...PUBLIC_CERTIFICATES].some((folder) => isWithin(path, folder)))
    .sort()
    .flatMap(readOnly);
  const copies: string[] = [];

  const throwAway = ({ source, target, rewritten }: Layer): string[] => {
    if (hasOverlay)
      return ["--overlay-src", source, "--tmp-overlay", target, ...(rewritten ? [] : emptyCaches(source, target))];
    if (!rewritten) return ["--tmpfs", target, ...entriesOf(source, target)];
    const original = `/sandbox/.originals/${copies.length}`;
    copies.push(original, target);
    return ["--ro-bind", source, original, "--dir", target];
  };

  const { folder, root } = workspace;
  options.push(
    ...(job.keepWrites ? ["--bind", folder, root] : throwAway({ source: folder, target: root, rewritten: true })),
    ...workspace.layers.flatMap(throwAway),
    ...(job.writable ?? []).flatMap((path) => ["--bind", path, path]),
    ...(job.network ? ["--ro-bind-try", "/etc/resolv.conf", "/etc/resolv.conf", ...readOnly("/etc/hosts")] : []),
  );
  return { options, copies };
}

/** An overlay cannot write into another user's folder, as when root works on someone's checkout. */
function emptyCaches(source: string, target: string): string[] {
  return readdirSync(source, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && TOOL_CACHE.test(entry.name))
    .flatMap((entry) => ["--size", String(CACHE_BYTES), "--tmpfs", join(target, entry.name)]);
}

function entriesOf(source: string, target: string): string[] {
  return readdirSync(source)
    .filter((name) => !TOOL_CACHE.test(name))
    .flatMap((name) => mirrorAt(join(source, name), join(target, name)));
}

function readOnly(path: string): string[] {
  return ["--ro-bind", path, path];
}

function mirror(path: string): string[] {
  return mirrorAt(path, path);
}

function mirrorAt(source: string, target: string): string[] {
  return lstatSync(source).isSymbolicLink()
    ? ["--symlink", readlinkSync(source), target]
    : ["--ro-bind", source, target];
}
