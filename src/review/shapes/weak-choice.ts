// Weaknesses that need no input: the danger is the choice of a generator, an algorithm or a setting.
import { codeOf } from "../../syntax/tokens.ts";
import { isAboutPassword } from "../../weaknesses/weak-hash.ts";
import type { CodeChange } from "../code-changes.ts";
import type { AlertFlow } from "../flow/alert-flow.ts";
import { isWithin } from "../flow/touched.ts";

const WEAK_CHOICES: Record<string, { name: string; written: RegExp }> = {
  "weak-randomness": {
    name: "the predictable generator",
    written:
      /\bMath\.random\b|pseudoRandomBytes|\brandom\.(?!SystemRandom)\w+\(|\bnew (java\.util\.)?Random\(|ThreadLocalRandom|\brand\.(Intn|Int\d+n?|Float\d+|New)\(/,
  },
  "weak-hash": { name: "the weak algorithm", written: /\b(md[245]|sha-?1|des(ede|3)?|rc[24]|(MODE_)?ecb)\b/i },
  "certificate-validation": {
    name: "the setting that turns certificate checks off",
    // A setting that depends on a variable may still be off.
    written:
      /\b(rejectUnauthorized|strictSSL|verify|check_hostname)\s*[:=](?!\s*([tT]rue\b|["']))|InsecureSkipVerify\s*[:=](?!\s*false\b)|NODE_TLS_REJECT_UNAUTHORIZED|CERT_NONE|_create_unverified_context|checkServerIdentity/,
  },
};

/** Says so when the fix takes the weak choice out of the flow, and leaves or adds no other. */
export function weakChoiceRemoval(flow: AlertFlow, changes: CodeChange[]): string | undefined {
  const { alert, weakness, base } = flow;
  const choice = WEAK_CHOICES[weakness?.id ?? ""];
  // For a password every fast hash is weak, so the call itself has to go.
  if (!choice || (weakness?.id === "weak-hash" && isAboutPassword(alert))) return undefined;
  const regions = [
    ...[alert, ...alert.flow].map(({ file, line }) => ({ file, line, lastLine: line })),
    ...flow.routines.map(({ source, at }) => ({ file: source.file, ...at })),
  ];
  const kept = regions.flatMap(({ file, line: first, lastLine }) => {
    const source = base.source(file);
    const removals = changes.filter((change) => change.file.basePath === file && change.removed.length > 0);
    const isKept = (line: number): boolean => !removals.some((change) => isWithin(change, { line, lastLine: line }));
    const lines = source ? codeOf(source).split("\n") : [];
    return lines.slice(first - 1, lastLine).filter((_, index) => isKept(first + index));
  });
  const isChosenIn = (lines: string[]): boolean => lines.some((line) => choice.written.test(line));
  return isChosenIn(changes.flatMap(({ removed }) => removed)) &&
    !isChosenIn([...kept, ...changes.flatMap(({ added }) => added)])
    ? `The fix removes ${choice.name}.`
    : undefined;
}
