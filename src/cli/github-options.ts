import { Option } from "commander";
import type { GitHub } from "../github/api/client.ts";
import { serverFrom, TOKEN_VARIABLES } from "../github/api/server.ts";
import type { WritePlan } from "../github/writes.ts";
import { oneLine } from "../report/plain-text.ts";
import { EXIT, print, printJson } from "./output.ts";

export function counterexamplesOption(byDefault: string): Option {
  const about = `whether attack inputs and unfixed places appear (default: withheld ${byDefault})`;
  return new Option("--counterexamples <choice>", about).choices(["show", "withhold"]);
}

export function yesOption(): Option {
  return new Option("--yes", "make the changes on GitHub; without it they are only listed");
}

/** Takes the tokens out of the environment, so that no program that is started later inherits one. */
export async function connect(): Promise<GitHub> {
  const server = serverFrom(process.env);
  for (const name of TOKEN_VARIABLES) delete process.env[name];
  const { GitHub } = await import("../github/api/client.ts");
  return new GitHub(server, (text) => process.stderr.write(`${text}\n`));
}

/** Lists the writes, then makes them if told to. With JSON, the list goes to standard error and `more` joins the document. */
export async function showThenWrite(
  { writes, remarks }: WritePlan,
  { yes, format }: { yes?: boolean; format?: string },
  more: object = {},
): Promise<void> {
  const tell = (lines: string[]): void => {
    const text = lines.map(oneLine).join("\n");
    if (format === "json") process.stderr.write(`${text}\n`);
    else print(text);
  };
  const plan = writes.map(({ what }) => what);
  tell([plan.length > 0 ? "Plan:" : "Nothing to change on GitHub.", ...plan.map((what) => `  ${what}`), ...remarks]);

  const { carryOut } = await import("../github/writes.ts");
  const written = yes ? await carryOut(writes) : [];
  const failures = written.flatMap(({ what, error }) => (error === null ? [] : [`✗ ${what}: ${error}`]));
  if (plan.length > 0 && !yes) tell(["Nothing was changed on GitHub. Add --yes to carry out the plan."]);
  else if (plan.length > 0) tell([...failures, `${plan.length - failures.length} of ${plan.length} done.`]);
  if (format === "json") printJson({ ...more, plan, remarks, written });
  if (failures.length > 0) process.exitCode = EXIT.misuse;
}
