import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import type { RunningChecks } from "../ecosystems/checks.ts";
import type { Program } from "../ecosystems/program.ts";
import { workspaceWith } from "../ecosystems/provision.ts";
import { shell } from "../ecosystems/shell.ts";
import { toolchainsNamedIn } from "../ecosystems/toolchains.ts";
import { MAX_SCAN_MEGABYTES, parseScan } from "../intake/read-scan.ts";
import { compareScans } from "../intake/rescan.ts";
import type { Scan } from "../intake/scan.ts";
import { InputError } from "../model/errors.ts";
import type { Rescan } from "../model/observations.ts";
import { finish } from "../process/run.ts";
import type { TrialContext } from "./context.ts";

const LIMITS = { timeoutMs: 30 * 60_000, maxOutputBytes: MAX_SCAN_MEGABYTES << 20 };

/** Runs the configured scanner on both revisions. Null when there is none, or a revision was not built. */
export async function runScanner(revisions: RunningChecks, context: TrialContext): Promise<Rescan | null> {
  const command = context.config.scanner;
  if (command === undefined) return null;
  const [base, head] = await Promise.all([revisions.base, revisions.head]);
  if (!base || !head) return null;
  context.progress?.("Scanning both revisions");
  const [before, after] = await Promise.all([scan(command, base, context), scan(command, head, context)]);
  if (typeof before === "string") return failed(`on base it ${before}`);
  if (typeof after === "string") return failed(`on the fix it ${after}`);
  return compareScans({ fix: context.fix, alerts: context.alerts, source: "command", before, after });
}

function failed(failure: string): Rescan {
  return { source: "command", failure, alerts: {}, new_alerts: [] };
}

/** The scan, or why there is none. Scanners exit 1 when they find something, so only their output is judged. */
async function scan(command: string, program: Program, { sandbox, scratch }: TrialContext): Promise<Scan | string> {
  // The built workspace holds generated and instrumented code, so only its installed tools are used.
  const folder = await mkdtemp(join(scratch, "scan-"));
  await program.snapshot.exportTo(folder);
  const workspace = workspaceWith(folder, program.workspace, toolchainsNamedIn(command));
  const child = await sandbox.start(workspace, { argv: shell(command), directory: "" });
  const { ending, code, stdout, stderr } = await finish(child, LIMITS);
  if (ending !== "exited") return ending === "timed_out" ? "timed out" : "did not run to its end";
  try {
    return parseScan("The scanner's output", stdout.toString());
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const complaint = stderr.toString().trim().split("\n").at(-1)?.slice(0, 300);
    return `exited with ${code} and printed no SARIF${complaint ? ` (${complaint})` : ""}`;
  }
}
