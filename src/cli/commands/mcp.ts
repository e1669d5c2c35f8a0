import type { Command } from "commander";
import type { ServerOptions } from "../../mcp/server.ts";
import { ledgerOption, words } from "../ledger-options.ts";
import { examples, repoOption, sandboxOption } from "../options.ts";

export function registerMcp(program: Command): void {
  program
    .command("mcp")
    .description("offer triage, verify and convention checks to an agent, over standard input and output")
    .addOption(repoOption())
    .addOption(sandboxOption())
    .option("--fixer <name>", "the agent's name in the ledger", words)
    .addOption(ledgerOption())
    .addHelpText("after", examples("claude mcp add fixtrial -- fixtrial mcp --fixer claude"))
    .action(async (flags: ServerOptions) => {
      const { serve } = await import("../../mcp/server.ts");
      await serve(flags);
      // The client has gone, so a trial that is still running has no reader. Exiting stops its processes.
      process.exit();
    });
}
