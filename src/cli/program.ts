import { Command } from "commander";
import { packageVersion } from "../process/installation.ts";
import { registerAction } from "./commands/action.ts";
import { registerAlerts } from "./commands/alerts.ts";
import { registerCanary } from "./commands/canary.ts";
import { registerDoctor } from "./commands/doctor.ts";
import { registerDashboard } from "./commands/dashboard.ts";
import { registerFix } from "./commands/fix.ts";
import { registerFleet } from "./commands/fleet.ts";
import { registerHistory } from "./commands/history.ts";
import { registerLedger } from "./commands/ledger.ts";
import { registerInit } from "./commands/init.ts";
import { registerMatrix } from "./commands/matrix.ts";
import { registerMcp } from "./commands/mcp.ts";
import { registerMemory } from "./commands/memory.ts";
import { registerPublish } from "./commands/publish.ts";
import { registerReplay } from "./commands/replay.ts";
import { registerReport } from "./commands/report.ts";
import { registerTriage } from "./commands/triage.ts";
import { registerVerify } from "./commands/verify.ts";

/** In the order of the help. Each imports its implementation only when it runs, which keeps start-up short. */
const COMMANDS: ((program: Command) => void)[] = [
  registerVerify,
  registerTriage,
  registerFix,
  registerMatrix,
  registerHistory,
  registerAlerts,
  registerReplay,
  registerReport,
  registerPublish,
  registerAction,
  registerInit,
  registerDoctor,
  registerMcp,
  registerLedger,
  registerCanary,
  registerMemory,
  registerDashboard,
  registerFleet,
];

export function createProgram(): Command {
  const program = new Command("fixtrial")
    .description("An independent acceptance gate for security fixes")
    .version(packageVersion())
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(`fixtrial: ${usageError(text)}\n`) })
    .addHelpText("after", "\nExit codes: 0 accepted, 1 rejected, 2 misuse or unreadable input, 3 needs review");
  for (const register of COMMANDS) register(program);
  return program;
}

function usageError(text: string): string {
  const cause = text.replace(/^error: /, "").trim();
  return `${cause.replaceAll("\n", " ")} (see --help)`;
}
