import { type Command, Option } from "commander";
import { serverFrom } from "../../github/api/server.ts";
import type { WorkflowOptions } from "../../github/action/workflows.ts";
import { examples, packageOption, repoOption } from "../options.ts";
import { print } from "../output.ts";
import { withProgress } from "../progress.ts";

const GITHUB = { github: true };

export function registerInit(program: Command): void {
  program
    .command("init")
    .description("write a commented fixtrial.yml from what the repository shows")
    .addOption(repoOption())
    .addOption(packageOption())
    .option("--github", "write the two GitHub workflows instead")
    .addOption(new Option("--action <owner/name@ref>", "where the Action is (default: your own copy)").implies(GITHUB))
    .addOption(new Option("--strict", "have the workflows block on needs_review too").implies(GITHUB))
    .addOption(new Option("--runs-on <label>", "the runners that the workflows use").implies(GITHUB))
    .addHelpText("after", examples("fixtrial init", "fixtrial init --github --action acme/fixtrial@v0.2.0"))
    .action(async (flags: WorkflowOptions & { package?: string; github?: boolean }) => {
      if (flags.github) return initGitHub(flags);
      const { init } = await import("../../trial/setup/init.ts");
      const file = await withProgress((progress) => init({ ...flags, progress }));
      print(`Wrote ${file}. Set what you need, check it with fixtrial doctor, and commit it.`);
    });
}

async function initGitHub(flags: WorkflowOptions): Promise<void> {
  const { writeWorkflows } = await import("../../github/action/workflows.ts");
  const { files, action } = await writeWorkflows(serverFrom(process.env), flags);
  for (const file of files) print(`Wrote ${file}`);
  if (!flags.action)
    print(`They use ${action}: push a copy of Fixtrial there with that tag, or change both uses: lines.`);
  print("Merge them into the default branch, then require the status check Fixtrial in its rules.");
}
