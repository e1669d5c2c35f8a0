// Reads the output of a failed command for the one line that a person needs.

export interface Cause {
  /** One sentence. */
  what: string;
  /** The package, variable, version or file that is missing. */
  subject?: string;
  remedy?: string;
}

/** Ends the output of a service that had neither answered nor ended when its time ran out. */
export const STILL_STARTING = "It was still starting when its time ran out.";

const MAX_LENGTH = 300;
const ON_BASE = "fixtrial.yml on the base branch";

/** What compilers, runtimes and package managers print, most telling first. A group catches the subject. */
const MESSAGES: [patterns: RegExp[], explain: (subject: string) => [what: string, remedy: string]][] = [
  [
    [/^It waits, as a (watcher or a server) does/],
    (kind) => [`It waits, as a ${kind} does.`, `Under commands in ${ON_BASE}, give one that runs once and ends.`],
  ],
  [[/\bENOSPC\b|No space left on device/], () => ["The disk is full.", "Make room, and run the trial again."]],
  [
    [
      /(?:Cannot find module '[^']*\.node'|Could not locate the bindings file)[^]*?node_modules\/((?:@[\w.-]+\/)?(?!bindings\/)\w[\w.-]*)\//,
    ],
    (name) => [
      `The native part of ${name} was not built.`,
      "Install the project's dependencies in the checkout, where Fixtrial reuses them.",
    ],
  ],
  [
    [
      /Cannot find (?:module|package) '((?:@[\w.-]+\/)?\w[\w.-]*)[^']*'/,
      /No module named '([\w.]+)'/,
      /: cannot find "([^.][^"]*)"/,
    ],
    (name) => [
      `${name} is not installed.`,
      `Declare ${name} in base's manifest, or set commands.install in ${ON_BASE}.`,
    ],
  ],
  [
    [
      /Cannot find module '(?:\/sandbox\/srv\/apps\/project\/)?([^']+)'/,
      /(?:ENOENT: no such file or directory, \w+|No such file or directory:) '(?:\/sandbox\/srv\/apps\/project\/)?([^']+)'/,
    ],
    (file) => [`${file} is missing.`, `Commit it, or make it with commands.build in ${ON_BASE}.`],
  ],
  [
    [/\bsh: (?:line )?\d+: ([\w.-]+): (?:command )?not found/],
    (program) => [
      `The program ${program} is not installed.`,
      `Declare it in base's manifest, or install it and name it in a command of ${ON_BASE}.`,
    ],
  ],
  [
    [
      /KeyError: '([A-Z][A-Z\d_]+)'/,
      /\b([A-Z][A-Z\d]*_[A-Z\d_]+)['"`]?(?: environment| env)?(?: variable| setting)? (?:is (?:not set|not defined|required|missing)|must be (?:set|defined)|not (?:set|found))/,
      /(?:[Mm]issing|[Vv]ariable not found|[Ss]et the)\b[^\n]{0,50}?\b([A-Z][A-Z\d]*_[A-Z\d_]+)\b/,
    ],
    (name) => [`The variable ${name} is not set.`, `Add \`service: { env: { ${name}: "VALUE" } }\` to ${ON_BASE}.`],
  ],
  [
    [
      /(?:ECONNREFUSED|[Cc]onnection refused)[^\n]*\b(5432|6379|27017|3306)\b/,
      /\b(5432|6379|27017|3306)\b[^\n]*[Cc]onnection refused/,
    ],
    (port) => {
      const server = { 5432: "postgres", 6379: "redis", 27017: "mongodb", 3306: "mysql" }[port];
      return [`It needs a ${server} server.`, `Add \`services: [${server}]\` to ${ON_BASE}.`];
    },
  ],
  [
    [
      /\b404\b[^\n]*'([^'\n]+)' (?:is not in|could not be found)/,
      /No matching (?:version|distribution) found for (\S+?)\.?$/m,
      /Because (\S+) was not found in/,
    ],
    (name) => [`The registry has no ${name}.`, "Correct it in the manifest, or set up the registry that has it."],
  ],
  [
    [
      /request to (\S+) failed/,
      /(?:ENOTFOUND|EAI_AGAIN) (\S+)/,
      /Failed to (?:fetch|download):? `([^`]+)`/,
      /Could not resolve host: (\S+)/,
    ],
    (address) => [
      `${address} cannot be reached.`,
      `Only an install has the network. Check the machine's network, or set a command in ${ON_BASE} that does without it.`,
    ],
  ],
  [
    [/digital envelope routines::unsupported/],
    () => ["Its bundler needs Node 16 or older.", "Commit an .nvmrc that holds 16 to the base branch."],
  ],
  [
    [/PKIX path building failed|\b(?:UNABLE_TO_GET_ISSUER|SELF_SIGNED)_CERT/],
    () => ["The registry's certificate is not trusted.", "Add its authority to the machine's certificates."],
  ],
];

export function causeIn(output: string): Cause {
  for (const [patterns, explain] of MESSAGES) {
    const match = patterns.map((pattern) => pattern.exec(output)).find(Boolean);
    if (!match) continue;
    const subject = match[1]?.slice(0, MAX_LENGTH);
    const [what, remedy] = explain(subject ?? "");
    return { what, subject, remedy };
  }
  return { what: complaintIn(output) };
}

/** The line of a program's output that says what went wrong. */
export function complaintIn(output: string): string {
  const lines = output
    .split("\n")
    .map((line) => line.trim())
    .filter(
      (line) =>
        line &&
        !/^at |^Node\.js v|^npm (error|ERR!) (code|A complete log| +\S+\.log$)|^make.*: \*\*\*|^npm (warn|notice)|^\((node:\d+\)|Use `node)/.test(
          line,
        ),
    );
  const error =
    lines.find((line) => /^(psql:\S+ )?[\w.]*(Error|Exception)\b/i.test(line)) ??
    lines.find((line) => /\berror TS\d+|:\d+: error: |^(\[ERROR\]|npm error|E {3}|×) ?\w/.test(line));
  return (error ?? lines.slice(-2).join(" ")).slice(0, MAX_LENGTH) || "It printed nothing.";
}
