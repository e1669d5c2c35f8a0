import type { ChildProcess } from "node:child_process";
import { readdirSync, readFileSync, readlinkSync, statfsSync } from "node:fs";
import { diskUsage } from "../process/disk-usage.ts";
import { stop } from "../process/run.ts";

const GIB = 1024 ** 3;

/** What one job may use. Deadlines and output caps belong to whoever waits for the job. */
export interface ResourceLimits {
  /** What all processes together really use. */
  memoryBytes: number;
  processes: number;
  fileBytes: number;
  /** For the temporary folders, for the throw-away workspace and for each disk that is written to. */
  diskBytes: number;
}

export const DEFAULT_LIMITS: ResourceLimits = {
  memoryBytes: 6 * GIB,
  processes: 512,
  fileBytes: GIB,
  diskBytes: 4 * GIB,
};

const THREADS_PER_PROCESS = 8;
/** The kernel also counts memory that is reserved and never used, such as half a gibibyte for each thread of Node 24. */
const RESERVED_PER_USED = 8;
const POLL_MS = 200;
/** What the timers of an idle process may use. */
const IDLE_TICKS = 20;

/** The limits that the kernel enforces. A limit on address space would break WebAssembly, so it is on data. */
export function kernelLimits(limits: ResourceLimits): string[] {
  const tasks = limits.processes * THREADS_PER_PROCESS;
  return [
    "/usr/bin/prlimit",
    `--data=${limits.memoryBytes * RESERVED_PER_USED}`,
    `--nproc=${tasks}`,
    `--fsize=${limits.fileBytes}`,
    "--core=0",
    "--",
  ];
}

const breaches = new WeakMap<ChildProcess, string>();

/** The limit for which a job was stopped, in words. */
export function breachOf(child: ChildProcess): string | undefined {
  return breaches.get(child);
}

/** For each job, the processor time that it had used when it last worked, and how long it has only waited since. */
const activity = new WeakMap<ChildProcess, { ticks: number; since: number; waitingMs: number }>();

/** How long a job has done next to nothing but listen on a port or watch files. */
export function waitingMsOf(child: ChildProcess): number {
  return activity.get(child)?.waitingMs ?? 0;
}

function noteActivity(child: ChildProcess, processes: string[]): void {
  const [now, last] = [performance.now(), activity.get(child)];
  const ticks = processes.reduce((sum, process) => sum + ticksOf(process), 0);
  if (!last || Math.abs(ticks - last.ticks) > IDLE_TICKS) activity.set(child, { ticks, since: now, waitingMs: 0 });
  else if (now - last.since > last.waitingMs + 1000 && processes.some(listens)) last.waitingMs = now - last.since;
}

/** Processor time in hundredths of a second, with that of children which have ended. */
function ticksOf(process: string): number {
  const fields = unlessGone(() => readFileSync(`${process}/stat`, "latin1"))?.replace(/.*\) /s, "");
  return (fields?.split(" ").slice(11, 15) ?? []).reduce((sum, field) => sum + Number(field), 0);
}

function listens(process: string): boolean {
  const hasPort = (table: string): boolean => /:0000 0A /.test(readFileSync(`${process}/net/${table}`, "latin1"));
  const isWatch = (name: string): boolean => readlinkSync(`${process}/fd/${name}`) === "anon_inode:inotify";
  return unlessGone(() => readdirSync(`${process}/fd`).some(isWatch) || ["tcp", "tcp6"].some(hasPort)) ?? false;
}

interface Watched {
  /** The job's first process, as this machine numbers it. */
  pid: Promise<number>;
  /** Folders of this machine that the job writes to. */
  folders: string[];
  /** A throw-away overlay, as the job sees it. They all write to one store. */
  overlay: string | undefined;
}

/**
 * Stops a job that passes a limit which the kernel does not hold it to: totals over processes and files, and the
 * number of processes when the caller is root.
 */
export function enforce(child: ChildProcess, limits: ResourceLimits, { pid, folders, overlay }: Watched): void {
  const disks = folders.map((folder) => ({ folder, before: usedBytes(folder) }));
  const breach = (first: number): string | undefined => {
    const root = `/proc/${first}/root`;
    // Until the sandbox is set up, its root is still this machine's.
    if (readlinkSync(`${root}/proc/1/ns/pid`) !== readlinkSync(`/proc/${first}/ns/pid`)) return undefined;
    const processes = readdirSync(`${root}/proc`).filter((name) => /^\d+$/.test(name));
    if (processes.length > limits.processes) return `more than ${limits.processes} processes`;
    noteActivity(
      child,
      processes.map((name) => `${root}/proc/${name}`),
    );
    const memory = processes.reduce((sum, name) => sum + memoryOf(`${root}/proc/${name}`), 0);
    if (memory > limits.memoryBytes) return `more than ${mebibytes(limits.memoryBytes)} of memory`;
    const written = disks.map((disk) => writtenTo(disk, limits.diskBytes));
    if (overlay) written.push(usedBytes(root + overlay));
    return Math.max(...written) > limits.diskBytes ? `more than ${mebibytes(limits.diskBytes)} of files` : undefined;
  };

  let first: number | undefined;
  void pid.then((number) => (first = number));
  const timer = setInterval(() => {
    const reason = unlessGone(() => (first ? breach(first) : undefined));
    if (!reason) return;
    breaches.set(child, reason);
    stop(child);
  }, POLL_MS).unref();
  child.once("close", () => clearInterval(timer));
}

/** Leaves out mapped files, which processes share and the kernel can drop. */
function memoryOf(process: string): number {
  const status = unlessGone(() => readFileSync(`${process}/status`, "latin1")) ?? "";
  return [...status.matchAll(/^Rss(?:Anon|Shmem):\s+(\d+)/gm)].reduce((sum, [, size]) => sum + Number(size) * 1024, 0);
}

/** Other programs write to the same disk, so growth past the limit is held against the job only as far as its folder holds it. */
function writtenTo(disk: { folder: string; before: number }, limit: number): number {
  const used = usedBytes(disk.folder);
  if (used - disk.before <= limit) return used - disk.before;
  const { bavail, bsize } = statfsSync(disk.folder);
  const own = diskUsage(disk.folder);
  // Files that are deleted while open, or made unreadable, do not show in the folder. They must not fill the disk.
  if (own === undefined || bavail * bsize < limit) return used - disk.before;
  disk.before = used - own;
  return own;
}

function usedBytes(folder: string): number {
  const disk = unlessGone(() => statfsSync(folder));
  return disk ? (disk.blocks - disk.bfree) * disk.bsize : 0;
}

/** A process can end between any two looks at it. */
function unlessGone<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

function mebibytes(bytes: number): string {
  return `${Math.round(bytes / 1024 ** 2)} MiB`;
}
