import type { Command } from "commander";
import { oneLine } from "../../report/plain-text.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { examples, formatOption, packageOption, repoOption, sandboxOption } from "../options.ts";
import { print, printJson } from "../output.ts";
import { withProgress } from "../progress.ts";

const SIGNS = { ok: "✓", warning: "!", problem: "✗" };

export function registerDoctor(program: Command): void {
  program
    .command("doctor")
    .description("say what would stop a trial here, and how to mend it; exits 1 when something would")
    .addOption(repoOption())
    .addOption(packageOption())
    .addOption(sandboxOption())
    .addOption(formatOption("text", "json"))
    .addHelpText("after", examples("fixtrial doctor"))
    .action(async (flags: { repo: string; package?: string; sandbox: Sandbox["isolation"]; format: string }) => {
      const { doctor } = await import("../../trial/setup/doctor.ts");
      const checks = await withProgress((progress) => doctor({ ...flags, progress }));
      const ready = checks.every(({ status }) => status !== "problem");
      const lines = checks.map(
        ({ check, status, detail }) => `${SIGNS[status]} ${check.padEnd(14)} ${oneLine(detail)}`,
      );
      if (flags.format === "json") printJson({ ready, checks });
      else print(lines.join("\n"));
      process.exitCode = ready ? 0 : 1;
    });
}
