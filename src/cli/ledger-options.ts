import { type Command, InvalidArgumentError, Option } from "commander";
import type { Ledger } from "../ledger/ledger.ts";
import type { LedgerOptions } from "../ledger/location.ts";
import type { Screen } from "../report/screen.ts";
import { examples, formatOption, repoOption } from "./options.ts";
import { print, printJson, wantsColour } from "./output.ts";

export type LedgerFlags = LedgerOptions & { format: string };

export function ledgerOption(): Option {
  return new Option(
    "--ledger <file-or-url>",
    "a SQLite file or a postgres:// URL (default: FIXTRIAL_LEDGER, then ledger.db in the state folder)",
  );
}

/** A subcommand that works on a ledger. */
export function ledgerCommand(
  parent: Command,
  usage: string,
  { does, example, formats = ["text", "json"] }: { does: string; example: string; formats?: string[] },
): Command {
  const command = parent.command(usage).description(does).addOption(repoOption()).addOption(ledgerOption());
  if (formats.length > 0) command.addOption(formatOption(...formats));
  return command.addHelpText("after", examples(example));
}

/** For what a person must answer for. */
export function signedBy(command: Command, reason: string): Command {
  return command.requiredOption("--by <name>", "who says so", words).requiredOption("--reason <text>", reason, words);
}

export function words(text: string): string {
  if (text.trim() === "") throw new InvalidArgumentError("It cannot be empty.");
  return text.trim();
}

export async function usingLedger<T>(
  options: LedgerOptions,
  use: "read" | "write",
  work: (ledger: Ledger) => Promise<T>,
): Promise<T> {
  const [{ locateLedger }, { withLedger }] = await Promise.all([
    import("../ledger/location.ts"),
    import("../ledger/ledger.ts"),
  ]);
  return withLedger(await locateLedger(options, use), work);
}

/** Prints the document as JSON, or else the text or the drawing. */
export async function show(
  { format }: { format: string },
  document: unknown,
  view: string | ((screen: Screen) => void),
): Promise<void> {
  if (format === "json") return printJson(document);
  const { Screen } = await import("../report/screen.ts");
  const screen = new Screen(process.stdout.columns || 100, wantsColour());
  if (typeof view === "string") screen.line(view);
  else view(screen);
  print(screen.toString());
}
