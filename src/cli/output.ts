/** Exit codes, whatever the command and format. */
export const EXIT = { accepted: 0, rejected: 1, misuse: 2, needs_review: 3 } as const;

/** Commands set `process.exitCode` and never call `process.exit`, which would cut a long output short in a pipe. */
export function print(text: string): void {
  process.stdout.write(text.endsWith("\n") ? text : `${text}\n`);
}

export function printJson(document: unknown): void {
  print(JSON.stringify(document, null, 2));
}

export function wantsColour(): boolean {
  return process.stdout.isTTY && process.stdout.hasColors();
}
