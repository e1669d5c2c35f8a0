import type { ChildProcess } from "node:child_process";
import { mkdirSync, readdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { cp, mkdir, mkdtemp, realpath } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { start } from "../process/run.ts";
import type { Job, Sandbox, Workspace } from "./sandbox.ts";
import { environmentOf, placeLayers, TOOL_CACHE } from "./workspace.ts";

/** For machines that are already disposable. It confines nothing, but each job still starts from a fresh copy. */
export const unconfined: Sandbox = { isolation: "none", start: startJob };

const inUse = new Set<string>();
process.once("exit", () => inUse.forEach(discard));

async function startJob(workspace: Workspace, job: Job): Promise<ChildProcess> {
  for (const { layer, place } of placeLayers(workspace)) {
    if (readdirSync(place).length === 0) linkEntries(layer.source, place);
  }
  const top = await realpath(await mkdtemp(join(tmpdir(), "fixtrial-job-")));
  inUse.add(top);
  const [home, temporary] = [join(top, "home"), join(top, "tmp")];
  await Promise.all([mkdir(home), mkdir(temporary)]);
  const root = job.keepWrites ? workspace.folder : join(top, workspace.root);
  if (!job.keepWrites) {
    await cp(workspace.folder, root, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
  }

  const relocate = (value: string): string => value.replaceAll(workspace.root, () => root);
  const env = Object.entries({ ...workspace.env, ...job.env }).map(([name, value]) => [name, relocate(value)] as const);
  const child = start({
    argv: [...(workspace.services?.launcher ?? []), ...job.argv].map(relocate),
    cwd: join(root, job.directory),
    env: environmentOf(home, temporary, Object.fromEntries(env)),
    stdio: job.stdio,
  });
  return child.once("close", () => discard(top));
}

/** Links are made anew, so that those to the project's own packages lead to this revision and not to the checkout. */
function linkEntries(source: string, place: string): void {
  for (const entry of readdirSync(source, { withFileTypes: true })) {
    if (TOOL_CACHE.test(entry.name)) continue;
    const [from, to] = [join(source, entry.name), join(place, entry.name)];
    if (entry.isDirectory() && (entry.name.startsWith("@") || entry.name === ".bin")) {
      mkdirSync(to);
      linkEntries(from, to);
    } else {
      symlinkSync(entry.isSymbolicLink() ? readlinkSync(from) : from, to);
    }
  }
}

function discard(top: string): void {
  inUse.delete(top);
  try {
    rmSync(top, { recursive: true, force: true, maxRetries: 3 });
  } catch {
    // A job can leave a folder that cannot be removed, which must not cost the verdict.
  }
}
