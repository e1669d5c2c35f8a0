import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Program } from "../ecosystems/program.ts";
import { workspaceWith } from "../ecosystems/provision.ts";
import { shell } from "../ecosystems/shell.ts";
import { toolchainsNamedIn } from "../ecosystems/toolchains.ts";
import { parseScan } from "../intake/read-scan.ts";
import { compareScans } from "../intake/rescan.ts";
import type { Scan } from "../intake/scan.ts";
import type { Alert } from "../model/alert.ts";
import { InputError } from "../model/errors.ts";
import type { Rescan } from "../model/observations.ts";
import { finish } from "../process/run.ts";
import type { Bench } from "./bench.ts";

const LIMITS = { timeoutMs: 30 * 60_000, maxOutputBytes: 256 << 20 };

/** Runs the configured scanner on both revisions. Null when one of them was not built. */
export async function runScanner(command: string, alerts: Alert[], bench: Bench): Promise<Rescan | null> {
  const [base, head] = await Promise.all([bench.base, bench.head]);
  if (!base || !head) return null;
  bench.progress?.("Scanning both revisions");
  const [before, after] = await Promise.all([
    scan(command, base, "base", bench),
    scan(command, head, "the fix", bench),
  ]);
  if (typeof before === "string") return failed(before);
  if (typeof after === "string") return failed(after);
  return compareScans({ fix: bench.fix, alerts, source: "command", before, after });
}

function failed(failure: string): Rescan {
  return { source: "command", failure, alerts: {}, new_alerts: [] };
}

/** The scan, or why there is none. Scanners exit 1 when they find something, so only their output is judged. */
async function scan(
  command: string,
  { snapshot, workspace }: Program,
  side: string,
  { sandbox, scratch }: Bench,
): Promise<Scan | string> {
  // The built workspace holds generated and instrumented code, so only its installed tools are used.
  const folder = join(scratch, `scan-${snapshot.revision}`);
  await mkdir(folder);
  await snapshot.exportTo(folder);
  const child = await sandbox.start(workspaceWith(folder, workspace, toolchainsNamedIn(command)), {
    argv: shell(command),
    directory: "",
  });
  const { ending, code, stdout, stderr } = await finish(child, LIMITS);
  if (ending !== "exited") return `on ${side} it ${ending === "timed_out" ? "timed out" : "did not run to its end"}`;
  try {
    return parseScan("Its output", stdout.toString());
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const complaint = stderr.toString().trim().split("\n").at(-1)?.slice(0, 300);
    return `on ${side} it exited with ${code} and printed no SARIF${complaint ? ` (${complaint})` : ""}`;
  }
}
