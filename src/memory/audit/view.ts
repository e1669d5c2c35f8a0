import { at, counted, someOf } from "../../model/wording.ts";
import type { Screen, Style } from "../../report/screen.ts";
import type { Citation } from "../facts/fact.ts";
import type { Audit, AuditedFact } from "./audit.ts";

const LOOKS: Record<AuditedFact["status"], [string, Style]> = {
  refuted: ["✗", "red"],
  stale: ["✗", "red"],
  partial: ["!", "yellow"],
  holds: ["✓", "green"],
  unverifiable: ["?", "dim"],
};
const INDENT = "    ";
const MOST_EXCEPTIONS = 20;
const MOST_UNCLEAR = 5;

export const BY_HAND =
  "No API changes Copilot's store: delete a fact by hand, in the repository's settings under Copilot, Memory.";

export function drawAudit({ facts, revision }: Audit, screen: Screen): void {
  const claims = facts.filter(({ about_code }) => about_code);
  const unchecked = claims.filter(({ status, weakness }) => status === "unverifiable" && weakness === null);
  for (const fact of claims) if (!unchecked.includes(fact)) drawFact(fact, screen);
  if (unchecked.length > 0) screen.line(["? unverifiable claims about code (--format json says why):", "dim"]);
  for (const { source, fact } of unchecked)
    screen.line([`${INDENT}${at(source)}  ${fact}`.slice(0, screen.columns), "dim"]);
  screen.gap();

  const counts = Object.keys(LOOKS)
    .map((status) => [claims.filter((fact) => fact.status === status).length, status] as const)
    .flatMap(([count, status]) => (count > 0 ? `${count} ${status}` : []));
  if (claims.length < facts.length) counts.push(`${facts.length - claims.length} with no claim about code`);
  const found = facts.length > 0 ? `${counted(facts.length, "fact")}: ${counts.join(", ")}` : "No security facts";
  screen.paragraph("", `${found} (at ${revision.slice(0, 10)}).`, "bold");
  if (facts.some(({ status, helpers }) => status === "refuted" && helpers.length > 0)) {
    screen.paragraph("", "To see what was built on a refuted fact, run fixtrial memory rollback with its helper.");
  }
  if (facts.some(({ status }) => status === "refuted" || status === "stale")) screen.paragraph("", BY_HAND);
}

function drawFact(fact: AuditedFact, screen: Screen): void {
  const { status, exceptions, unclear, citations, support, oracle, expiry } = fact;
  const [mark, style] = LOOKS[status];
  const say = (text: string): void => screen.paragraph(INDENT, text);
  screen.line([`${mark} ${status}`, style], [`  ${at(fact.source)}`, "dim"]);
  screen.paragraph(INDENT, fact.fact, "bold");
  say(fact.reason);
  for (const { detail, confirmed, ...place } of exceptions.slice(0, MOST_EXCEPTIONS)) {
    screen.line(`${INDENT}  ${at(place)}`, [`  ${detail}`, "dim"]);
    if (confirmed) screen.paragraph(`${INDENT}    `, `Confirmed by ${confirmed}`);
  }
  if (exceptions.length > MOST_EXCEPTIONS)
    say(`And ${exceptions.length - MOST_EXCEPTIONS} more, which --format json lists.`);
  if (unclear.length > 0) say(`Not decided: ${someOf(unclear.map(at), MOST_UNCLEAR)}`);
  for (const cited of citations)
    if (cited.status === "moved" && cited.now) say(`${span(cited)} is now ${span(cited.now)}.`);
  if (fact.self_supported) say(`Its only support is the commit that created it, ${support[0]?.commit.slice(0, 10)}.`);
  if (oracle && oracle.result !== "bypassed") say(`Oracle: ${oracle.result}. ${oracle.detail}`);
  if (expiry) {
    const renewal = expiry.renewed_by_use ? "use keeps renewing it" : "nothing shows that use renews it";
    say(`Expiry after ${expiry.period_days} days: about ${expiry.estimated_date}, and ${renewal}.`);
  }
  screen.gap();
}

function span({ file, lines }: Citation): string {
  return lines ? `${file}:${lines.join("-")}` : file;
}
