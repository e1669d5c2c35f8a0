/** Quoted text, substitutions and escapes, inside which operators and spaces mean nothing. */
const ATOM = String.raw`"(?:\\.|[^"\\])*"|'[^']*'|\x60[^\x60]*\x60|\$\([^)]*\)|\\.|(?<=[<>])&`;
const SIMPLE_COMMAND = new RegExp(String.raw`(?:${ATOM}|[^&|;()\n])+`, "g");
const WORD = new RegExp(String.raw`(?:${ATOM}|\S)+`, "g");
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;

export function shell(script: string): string[] {
  return ["/bin/sh", "-c", script];
}

export function quote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

/** Rewrites each simple command of a script, given as its words with their quotes, and keeps the operators between. */
export function mapCommands(script: string, rewrite: (words: string[]) => string[]): string {
  return script.replace(SIMPLE_COMMAND, (command) => ` ${rewrite(command.match(WORD) ?? []).join(" ")} `).trim();
}

export function wordsOf(script: string): string[] {
  return (script.match(SIMPLE_COMMAND) ?? []).flatMap((command) => command.match(WORD) ?? []);
}

export function isAssignment(word: string): boolean {
  return ASSIGNMENT.test(word);
}

/** A script as one program with its variables, or through the shell where it needs one. */
export function launchOf(script: string): { argv: string[]; env: Record<string, string> } {
  if (/[&|;()<>$`*?~\\\n]/.test(script)) return { argv: shell(script), env: {} };
  const argv = wordsOf(script).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
  const env: Record<string, string> = {};
  for (let match; (match = ASSIGNMENT.exec(argv[0] ?? "")); argv.shift()) env[match[1] ?? ""] = match[2] ?? "";
  return { argv, env };
}
