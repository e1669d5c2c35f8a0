import { InvalidArgumentError, Option } from "commander";

export function repoOption(): Option {
  return new Option("--repo <dir>", "the repository").default(".", "the current folder");
}

/** The first format is the default. */
export function formatOption(...formats: string[]): Option {
  return new Option("--format <format>", "how to print the result").choices(formats).default(formats[0]);
}

export function sandboxOption(): Option {
  return new Option("--sandbox <kind>", "how project code is confined; none is for machines that are thrown away")
    .choices(["bubblewrap", "none"])
    .default("bubblewrap");
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError("Give a whole number of at most nine digits.");
  return Number(text);
}

/** Collects an option that may be given several times. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** For `command.addHelpText("after", examples(...))`. */
export function examples(...commands: string[]): string {
  return `\nExample${commands.length > 1 ? "s" : ""}:\n${commands.map((command) => `  ${command}`).join("\n")}`;
}
