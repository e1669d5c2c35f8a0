import { parseJson } from "../../model/json.ts";
import { someOf } from "../../model/wording.ts";
import { leavesOf } from "../json.ts";
import { isGraphqlRefusal } from "../message.ts";
import { actorOf, entryOf, isWrite, type Question, statusesFor } from "../policy/cells.ts";
import type { Entry } from "../policy/schema.ts";
import { type Finding, type Stage, unproven } from "../stage.ts";
import type { Answer } from "../transcript.ts";
import { type Fact, isDistinctive, lacking, type Sighting } from "./contents.ts";
import { holdsWords, Reading } from "./reading.ts";

/** Statuses that say nothing of the rules: a rate limit, or a gateway with nothing behind it. */
const UNAVAILABLE = new Set([429, 502, 503, 504]);

/** Judges one reply. With `changed`, the object's fields may no longer all be as the policy describes them. */
export function judgeAnswer(stage: Stage, question: Question, answer: Answer, changed = false): Finding {
  const { actor, object, expected } = question;
  const entry = entryOf(stage.policy, question.entry);
  const statuses = statusesFor(stage.policy, question);
  const isDeclared = entry.call ? answer.status < 500 : statuses.includes(answer.status);
  const granted = entry.list ? lacking(shownFacts(stage, question), answer).length === 0 : letsThrough(entry, answer);
  const said = entry.call ? callInWords(answer, granted) : String(answer.status);
  const finding = (result: Finding["result"], note: string, reason: string): Finding => {
    return { result, observed: `${said} ${note}`.trim(), reason, answer, granted };
  };
  const got = `${actor} got ${said} for ${object}`;
  const declared = entry.call ? "" : `, where the policy says ${statuses.join(" or ")}`;

  const leak = leakIn(stage, question, answer);
  if (leak) {
    const data = `the ${leak.field || "content"} of ${leak.object}`;
    return finding("open", "+ data", `${got}, with ${data} in the ${leak.where}.`);
  }
  if (!isDeclared && UNAVAILABLE.has(answer.status))
    return { ...unproven(`${got}: the service is busy or down`), answer };

  if (expected === "allowed") {
    if (!isDeclared || (answer.status < 300 && !granted && !entry.list)) {
      return finding(
        "lost",
        isDeclared && !entry.call ? "refused" : "",
        `${actor} is allowed ${object}, but was refused with ${said}.`,
      );
    }
    const absent = absentFields(stage, question, answer, changed);
    if (absent.length > 0) return finding("lost", "wrong content", `${got}, without its ${someOf(absent)}.`);
    return finding("passed", "", "");
  }

  if (entry.list && granted && answer.status < 300 && !hasReadableTwin(stage, question)) {
    return finding("open", "+ listed", `${got}, with ${object} in the list.`);
  }
  // An owner who declares a successful status for denials has only the content to go by.
  const mayLookGranted = isDeclared && entry.graphql === undefined && !entry.call;
  if (granted && !mayLookGranted && expected === "denied") return finding("open", "", `${got}${declared}.`);
  if (isDeclared && (!granted || mayLookGranted)) return finding("passed", "", "");
  const isConcealed = expected === "denied" && statuses.includes(404) && answer.status === 403;
  if (isConcealed) return finding("open", "", `${got}, which shows that it exists${declared}.`);
  return finding("wrong_status", "", `${got}${declared}.`);
}

function letsThrough({ call, denies_by, graphql }: Entry, answer: Answer): boolean {
  if (answer.status >= 300) return false;
  if (call) return denies_by === "throwing" || Boolean(parseJson(answer.text));
  return graphql === undefined || !isGraphqlRefusal(answer);
}

function callInWords({ status }: Answer, granted: boolean): string {
  return granted ? "a grant" : status < 500 ? "a refusal" : "a crash";
}

export function shownFacts({ policy, contents }: Stage, { entry, object }: Question): Fact[] {
  const { shows } = entryOf(policy, entry);
  return contents.of(object).filter(({ field }) => shows?.includes(field) ?? true);
}

/** Whether what the actor may read accounts for every field that the entry shows of this object. */
function hasReadableTwin(stage: Stage, question: Question): boolean {
  const readable = [...stage.readableBy(question.actor)].filter((name) => name !== question.object);
  const texts = new Set(readable.flatMap((name) => stage.contents.of(name).map(({ text }) => text)));
  return shownFacts(stage, question).every(({ text }) => texts.has(text));
}

function absentFields(stage: Stage, question: Question, answer: Answer, changed: boolean): string[] {
  const entry = entryOf(stage.policy, question.entry);
  const onlyDecides = entry.call && (entry.denies_by === "throwing" || answer.text === "true");
  if (onlyDecides || isWrite(entry) || answer.request.method === "HEAD") return [];
  if (changed && stage.contents.recognises(question.object, answer)) return [];
  return [...new Set(lacking(shownFacts(stage, question), answer).map(({ field }) => field || "content"))];
}

/** The most telling piece of data in the reply that should not be there. */
export function leakIn(stage: Stage, question: Question, answer: Answer): Sighting | undefined {
  const { actor, object, expected } = question;
  const { list, call } = entryOf(stage.policy, question.entry);
  const readable = stage.readableBy(actor);
  const sightings = stage.contents.sightings(answer);
  if (sightings.length === 0) return undefined;
  const isOwn = (seen: Sighting): boolean =>
    seen.object === object ? expected === "allowed" : readable.has(seen.object);
  const known = new Set(sightings.filter(isOwn).map(({ text }) => text));

  // What an actor may read, or is named in, also describes them, and so may their refusal.
  const describesActor = (name: string): boolean => {
    const facts = stage.contents.of(name);
    return facts.some(isDistinctive) && (readable.has(name) || facts.some(({ text }) => text === actor));
  };
  const familiar = new Set(sightings.filter((seen) => describesActor(seen.object)).map(({ text }) => text));

  const suspects = sightings.filter((seen) => {
    // A denial has no reason to quote any object, but may well name the actor's own tenant.
    if (expected !== "allowed" && !list)
      return isDistinctive(seen) || !(known.has(seen.text) || familiar.has(seen.text));
    if (known.has(seen.text)) return false;
    // Among legitimate content, a short word of another object proves nothing.
    if (!list) return isDistinctive(seen);
    return seen.object === object && (isDistinctive(seen) || !shownFacts(stage, question).some(isDistinctive));
  });
  if (suspects.length === 0) return undefined;

  // An echo of what the actor sent, or of who they are, tells them nothing.
  const { target, body } = answer.request;
  const sent = call ? [] : [new Reading(target), new Reading(body)];
  const { roles, with: own = {} } = actorOf(stage.policy, actor);
  const self = [actor, list ? "" : object, ...roles, ...leavesOf(own).map(([, text]) => text)].join("\n");
  const weight = (seen: Sighting): number => seen.text.length + (seen.object === object ? 1e6 : 0);
  return suspects
    .sort((a, b) => weight(b) - weight(a))
    .find(({ text }) => !holdsWords(self, text) && !sent.some((part) => part.mentions(text)));
}
