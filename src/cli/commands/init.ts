import type { Command } from "commander";
import { packageOption, repoOption } from "../options.ts";
import { print } from "../output.ts";

export function registerInit(program: Command): void {
  program
    .command("init")
    .description("write a commented fixtrial.yml from what the repository shows")
    .addOption(repoOption())
    .addOption(packageOption())
    .action(async (flags: { repo: string; package?: string }) => {
      const { init } = await import("../../trial/setup/init.ts");
      print(`Wrote ${await init(flags)}. Set what you need, check it with fixtrial doctor, and commit it.`);
    });
}
