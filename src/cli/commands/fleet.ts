import { type Command, Option } from "commander";
import type { WorkerOptions } from "../../fleet/worker.ts";
import { counted } from "../../model/wording.ts";
import { oneLine } from "../../report/plain-text.ts";
import { show } from "../ledger-options.ts";
import { examples, formatOption, sandboxOption, seconds } from "../options.ts";
import { EXIT, print } from "../output.ts";

interface FleetFlags {
  ledger?: string;
  format: string;
}

export function registerFleet(program: Command): void {
  const command = (usage: string, does: string, example: string): Command =>
    program
      .command(usage)
      .description(does)
      .option("--ledger <url>", "the fleet's postgres:// URL (default: FIXTRIAL_LEDGER)")
      .addHelpText("after", examples(example));

  command("enqueue", "queue a backlog of fixes for workers", "fixtrial enqueue backlog.csv")
    .argument("<file>", "CSV, YAML or JSON Lines, with repo, head or patch, and alerts")
    .option("--again", "also run the fixes that a worker has finished")
    .addOption(formatOption("text", "json"))
    .action(async (file: string, flags: FleetFlags & { again?: boolean }) => {
      const done = await (await import("../../fleet/enqueue.ts")).enqueue(file, flags);
      await show(flags, done, `${counted(done.queued, "job")} queued, ${done.finished} finished already.`);
    });

  command("worker", "run queued trials; start one for every two cores", "fixtrial worker --drain")
    .option("--drain", "end when the queue is empty")
    .addOption(
      new Option("--silence <time>", "how long this worker may be silent before others take up its job")
        .argParser(seconds)
        .default(120, "2m"),
    )
    .addOption(sandboxOption())
    .action(async (flags: Omit<WorkerOptions, "log">) => {
      const { work } = await import("../../fleet/worker.ts");
      await work({ ...flags, log: (text) => print(`${new Date().toISOString()} ${oneLine(text)}`) });
    });

  command("queue", "count the jobs that wait and run, and list those that failed; exits 1 if any did", "fixtrial queue")
    .addOption(formatOption("text", "json"))
    .action(async (flags: FleetFlags) => {
      const { fleetLedger, queueStatus, withQueue } = await import("../../fleet/queue.ts");
      const status = await withQueue(fleetLedger(flags.ledger), queueStatus);
      await show(flags, status, (screen) => {
        screen.line(`${status.waiting} waiting, ${status.running} running, ${status.failed.length} failed`);
        for (const { job, error } of status.failed) screen.paragraph("  ✗ ", `${job}: ${error}`, "red");
      });
      if (status.failed.length > 0) process.exitCode = EXIT.rejected;
    });
}
