import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Command } from "commander";
import { makeStateFolder, stateFolderOf } from "../../git/state-folder.ts";
import type { DeployedOptions } from "../../matrix/deployed/check.ts";
import { messageOf } from "../../model/errors.ts";
import type { MatrixReport } from "../../model/matrix.ts";
import type { MatrixFormat } from "../../report/matrix.ts";
import type { MatrixOptions } from "../../trial/matrix.ts";
import { addDeployedOptions, deployedOptionsOf } from "../deployed-options.ts";
import { examples, formatOption, repeated, repoOption, sandboxOption } from "../options.ts";
import { EXIT, print, wantsColour } from "../output.ts";
import { withProgress } from "../progress.ts";

type Flags = MatrixOptions & Partial<DeployedOptions> & { format: MatrixFormat };

export function registerMatrix(program: Command): void {
  const command = program
    .command("matrix")
    .description("check every cell of an access policy against a URL, the project's service or a function")
    .argument("<policy>", "the access policy (YAML)")
    .addOption(repoOption())
    .option("--base <rev>", "the revision without the fix, whose policy is used")
    .option("--head <rev>", "a candidate fix; may be repeated (default: the working tree)", repeated);
  addDeployedOptions(command)
    .addOption(sandboxOption())
    .addOption(formatOption("text", "json", "markdown"))
    .addHelpText(
      "after",
      examples(
        "fixtrial matrix access-policy.yml --url http://localhost:3000",
        "fixtrial matrix access-policy.yml --head fix-one --head fix-two",
        "fixtrial matrix init openapi.yml > access-policy.yml",
      ),
    )
    .action(async (file: string, { format, ...options }: Flags) => {
      const deployed = deployedOptionsOf(options);
      const [{ matrix }, { renderMatrix }] = await Promise.all([
        import("../../trial/matrix.ts"),
        import("../../report/matrix.ts"),
      ]);
      const report = await withProgress((progress) => matrix(file, { ...options, deployed, progress }));
      const recordFile = await store(report, options.repo ?? ".");
      print(renderMatrix(report, format, { recordFile, colour: wantsColour(), columns: process.stdout.columns }));
      process.exitCode = EXIT[report.verdict];
    });

  command
    .command("init")
    .description("print a draft policy for an OpenAPI file, with the allow list left to you")
    .argument("<openapi>", "an OpenAPI 3 or Swagger 2 file")
    .addHelpText("after", examples("fixtrial matrix init openapi.yml > access-policy.yml"))
    .action(async (file: string) => print(await (await import("../../matrix/policy/draft.ts")).draftPolicy(file)));
}

/** What a deployed build answered cannot be had again, so it is kept. A folder that refuses it must not cost the result. */
async function store(report: MatrixReport, repo: string): Promise<string | null> {
  if (!report.target) return null;
  try {
    const file = join(
      makeStateFolder(stateFolderOf(repo), "matrices"),
      `${report.target.time.replace(/[:.]/g, "-")}-${process.pid}.json`,
    );
    await writeFile(file, JSON.stringify(report), { mode: 0o600 });
    return file;
  } catch (error) {
    report.warnings.push(`The record was not stored. ${messageOf(error)}`);
    return null;
  }
}
