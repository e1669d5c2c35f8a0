import type { ChildProcess } from "node:child_process";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { text } from "node:stream/consumers";
import { start } from "../process/run.ts";
import { isScratch, withScratchFor } from "../process/scratch.ts";
import { streamsOf, withoutInherited } from "./descriptors.ts";
import { enforce, kernelLimits, type ResourceLimits } from "./limits.ts";
import { jobMounts, systemMounts } from "./mounts.ts";
import type { Job, Sandbox, Workspace } from "./sandbox.ts";
import { environmentOf, placeLayers } from "./workspace.ts";

export interface Bubblewrap {
  program: string;
  /** Since 0.11. */
  hasOverlay: boolean;
  /** Since 0.7. */
  hasSize: boolean;
  /** Since 0.8. */
  hasDisableUserns: boolean;
}

const HOME = "/sandbox/home";
/** Not root, whoever the caller is: PostgreSQL and others refuse to run as root. */
const USER_ID = "1000";

const FILES = Object.entries({
  "/etc/passwd": `root:x:0:0::/root:/bin/sh\nsandbox:x:${USER_ID}:${USER_ID}::${HOME}:/bin/sh\n`,
  "/etc/group": `root:x:0:\nsandbox:x:${USER_ID}:\n`,
  "/etc/hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
  // Tests that make commits expect a name, as every developer's machine has one.
  "/etc/gitconfig": "[user]\nname = Sandbox\nemail = sandbox@localhost\n",
});

const COPY_THEN_RUN =
  'while [ "$1" != -- ]; do /bin/cp -RP --preserve=mode,timestamps "$1/." "$2" || exit; shift 2; done; cd "$2" && shift 2 && exec "$@"';

export function bubblewrapSandbox(bubblewrap: Bubblewrap, limits: ResourceLimits): Sandbox {
  const memoryFolder = (path: string): string[] => [
    ...(bubblewrap.hasSize ? ["--size", String(limits.diskBytes)] : []),
    "--tmpfs",
    path,
  ];
  const system = systemMounts();
  const shown = { offline: new Set<string>(), online: new Set<string>() };
  const isolation = [
    ["--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"],
    bubblewrap.hasDisableUserns ? ["--disable-userns"] : [],
    ["--die-with-parent", "--cap-drop", "ALL", "--uid", USER_ID, "--gid", USER_ID, "--hostname", "sandbox"],
    memoryFolder("/"),
    ["--proc", "/proc", "--dev", "/dev", ...memoryFolder("/dev/shm"), "--remount-ro", "/dev"],
    ["--dir", "/tmp", "--dir", "/var/tmp", "--dir", HOME],
    system.options,
  ].flat();

  async function startJob(workspace: Workspace, job: Job, scratch?: string): Promise<ChildProcess> {
    placeLayers(workspace);
    const streams = streamsOf(job.stdio);
    const [optionsFd, infoFd, firstFileFd] = [streams.length, streams.length + 1, streams.length + 2];
    const mounts = jobMounts(workspace, job, scratch);
    for (const path of [...system.paths, ...mounts.paths]) {
      if (!isScratch(path)) shown[job.network ? "online" : "offline"].add(path);
    }
    const files = [...FILES, ...mounts.replaced];
    const directory = join(workspace.root, job.directory);
    const copying = mounts.copies.length > 0;
    const options = [
      isolation,
      job.network ? [] : ["--unshare-net"],
      ["--info-fd", String(infoFd)],
      FILES.flatMap(([path], index) => ["--file", String(firstFileFd + index), path]),
      mounts.options,
      mounts.replaced.flatMap(([path], index) => ["--ro-bind-data", String(firstFileFd + FILES.length + index), path]),
      copying ? [] : ["--chdir", directory],
      // Set inside, so that a variable such as LD_PRELOAD never applies to bubblewrap itself.
      Object.entries(environmentOf(HOME, "/tmp", workspace.env, job.env)).flatMap((entry) => ["--setenv", ...entry]),
    ].flat();
    if (options.some((option) => option.includes("\0"))) throw new Error("a job's path or variable holds a NUL");

    const argv = [...(workspace.services?.launcher ?? []), ...job.argv];
    const command = copying ? ["/bin/sh", "-c", COPY_THEN_RUN, "sh", ...mounts.copies, "--", directory, ...argv] : argv;
    // Options go through a pipe because a command line, and so a registry's token, is visible to every user.
    const child = start({
      argv: [bubblewrap.program, "--args", String(optionsFd), "--", ...kernelLimits(limits), ...command],
      cwd: "/",
      env: {},
      stdio: withoutInherited([...streams, "pipe", "pipe", ...files.map(() => "pipe" as const)]),
    });
    if (child.pid === undefined) return child;

    const pipe = (fd: number): Duplex => (child.stdio.at(fd) as Duplex).on("error", () => {});
    pipe(optionsFd).end(`${options.join("\0")}\0`);
    files.forEach(([, content], index) => pipe(firstFileFd + index).end(content));
    const overlay = job.keepWrites ? workspace.layers[0]?.target : workspace.root;
    enforce(child, limits, {
      pid: text(pipe(infoFd)).then(firstProcess, () => 0),
      folders: [...(job.keepWrites ? [workspace.folder] : []), ...(job.writable ?? []), ...(scratch ? [scratch] : [])],
      overlay,
    });
    return child;
  }

  return {
    isolation: "bubblewrap",
    mounts: shown,
    start: (workspace, job) =>
      bubblewrap.hasOverlay ? startJob(workspace, job) : withScratchFor((scratch) => startJob(workspace, job, scratch)),
  };
}

function firstProcess(info: string): number {
  return Number(/"child-pid": *(\d+)/.exec(info)?.[1] ?? 0);
}
