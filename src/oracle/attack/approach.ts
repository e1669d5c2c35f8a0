import { posix } from "node:path";
import { type Action, asSpecial, mapStrings, type Value } from "../../model/action.ts";
import { merged, type Trace } from "../../model/trace.ts";
import { textOf } from "../../weaknesses/grammar/text.ts";
import type { Aim, Effect, Probe, Send } from "../../weaknesses/probing.ts";
import { requestsOfTest } from "../harness/test.ts";
import { renews } from "../inputs/bindings.ts";
import { keyOf } from "../inputs/keys.ts";
import { inputOf } from "../inputs/input.ts";
import { realValueAt, type Slot, slotsOf, valueAt, withValue } from "../inputs/slots.ts";
import { type Harness } from "../harness/harness.ts";
import { FORBIDDEN_PORT, type Manner } from "../harness/session.ts";
import type { Target } from "../plan.ts";
import { unpacksArchives } from "../discover/arguments.ts";
import type { Arrival } from "../search/arrival.ts";
import type { Explorer } from "../search/explorer.ts";
import { withNamedFile } from "../search/file-names.ts";
import { passesThroughFix } from "./outsiders.ts";

/** One way to attack a line: an arrival, with what the weakness needs to know of it. */
export interface Approach extends Arrival {
  aim: Aim;
  /** An earlier approach brings the same field to the line by the same calls and branches, on both revisions. */
  isRepeat?: boolean;
  /** Nothing shows that an outsider controls its slot. */
  isDoubtful?: boolean;
}

/** What one probe did to one revision. */
export interface ProbeResult {
  probe: Probe;
  value: Value;
  effect: Effect | undefined;
  traces: Trace[];
  /** What a reviewer should know, whatever the effect. */
  notes: string[];
}

const MAX_NEIGHBOURS = 3;

export function approachesOf(arrivals: Arrival[], target: Target, { harness, plan }: Explorer): Approach[] {
  const { scene, probing } = target;
  const approaches = arrivals.map((arrival) => {
    const { input, slot, form, marked, ordinary } = arrival;
    const carry = (text: string): Value => mapStrings(form, (part) => part.replaceAll(scene.mark, () => text));
    const aim: Aim = {
      ...scene,
      via: requestsOfTest(marked).length > 0 ? "http" : input.action.kind,
      entry: keyOf(input.action),
      request: input.action.kind === "http" ? input.action : undefined,
      place: slot.place,
      name: slot.name,
      parameter: parameterAt(input.action, slot, target),
      sample: realValueAt(input.action, slot) ?? carry("sample"),
      neighbours: neighboursOf(arrival).length,
      ordinary,
      marked,
      allMarked: markedBeside(arrival, arrivals),
      carry,
      root: harness.config.root,
      files: plan.project.files,
      agentFolder: harness.agentFolder,
      workingFolder: posix.join(harness.config.root, harness.config.program.directory),
      forbiddenPort: FORBIDDEN_PORT,
    };
    return { ...arrival, aim };
  });
  const isHeader = ({ place, name }: Aim): boolean =>
    place === "headers" && name !== "referer" && !scene.line.toLowerCase().includes(name);
  const isArchive = ({ sample }: Aim): boolean => asSpecial(sample)?.$fixtrial === "archive";
  const isAboutEntries = unpacksArchives(target) && approaches.some(({ aim, seen }) => seen && isArchive(aim));
  // An entry below the fix says nothing about it, where another goes through it.
  const isAbove = ({ input }: Arrival): boolean =>
    passesThroughFix(input, target, plan.fix, harness.config.program.directory);
  const untrusted = approaches.filter((approach) => {
    const { aim, input } = approach;
    if (!isAbove(approach) && approaches.some((other) => other.seen && isAbove(other))) return false;
    // The project's own callers keep to a function's types.
    if (input.internal && typeof aim.sample === "number" && !probing.decoded && !probing.senses.includes("time"))
      return false;
    // Which archive is unpacked, and where to, is the choice of whoever runs the command.
    if (isAboutEntries && aim.via === "run" && !isArchive(aim)) return false;
    // Whoever starts a program chooses its environment.
    const isSetting = aim.via !== "http" && probing.isSetting?.(aim);
    // A link cannot set its victim's headers, so they are probed only where nothing else gets to the line.
    if (
      probing.throughBrowser &&
      isHeader(aim) &&
      input.readBack.length === 0 &&
      approaches.some((other) => other.seen && !isHeader(other.aim))
    )
      return false;
    return probing.concerns?.(aim) ?? (aim.place !== "env" && !isSetting);
  });
  // The call that renders a template passes every value, and the alert is about those on its own line of it.
  const printed =
    target.place.file === scene.alert.file
      ? ""
      : (plan.project.sources.get(scene.alert.file)?.split("\n")[scene.alert.line - 1] ?? "");
  const named = untrusted.filter(({ slot }) => printed.match(/\w+/g)?.includes(slot.name));
  return (named.length > 0 ? named : untrusted).map((approach) => ({
    ...approach,
    aim: { ...approach.aim, allMarked: markedBeside(approach, untrusted) },
  }));
}

/** A few effects end the search, so the slots that can reject a fix come first. */
export function doubtfulLast(a: Approach, b: Approach): number {
  return Number(Boolean(a.isDoubtful)) - Number(Boolean(b.isDoubtful));
}

export async function sendProbe(
  probe: Probe,
  approach: Approach,
  target: Target,
  harness: Harness,
  manner: Manner = {},
): Promise<ProbeResult> {
  const { input, aim } = approach;
  const traces: Trace[] = [];
  const notes: string[] = [];
  const play: Send = async (value, { beside, peer, headers, address, anew, given } = {}) => {
    if (anew) await harness.reset();
    const others =
      beside === undefined ? [] : slotsOf(input.action).filter((other) => isScalarField(input.action, other));
    const plain = others.reduce((draft, other) => withValue(draft, other, beside ?? null), input.action);
    const action = withProbe(plain, approach, probe, value);
    const more = {
      ...(peer && { peer }),
      ...(given && { given: { ...action.given, ...given } }),
      ...(address && action.kind === "http" && { path: address.path, query: { ...action.query, ...address.query } }),
      ...(headers && action.kind === "http" && { headers: { ...action.headers, ...headers } }),
    };
    const first = await harness.play(
      input,
      { ...action, ...more },
      { detailed: target.probing.readsWrittenFiles, probeOf: target.probing, ...manner },
    );
    const sequel = target.probing.sequel?.(first, aim);
    const trace = sequel ? merged(first, await harness.play(inputOf(sequel, ""))) : first;
    traces.push(trace);
    return trace;
  };
  let last: Promise<Trace> | undefined;
  const send: Send = needsTurns(approach)
    ? (...given) => (last = Promise.resolve(last).then(() => play(...given)))
    : play;
  const effect = await (probe.attempt
    ? probe.attempt(send, probe.value, (text) => notes.push(text))
    : target.probing.effect?.(await send(probe.value), aim));
  return { probe, value: effect?.value ?? probe.value, effect, traces, notes };
}

/** Whether a probe depends on the one before it having ended: for what it stored or wrote, or for a renewed token. */
export function needsTurns({ input: { action, reply, readBack } }: Approach): boolean {
  return readBack.length > 0 || action.kind === "run" || (reply !== undefined && renews(reply, action));
}

/** The action with a probe's value in the approach's slot, and with all that goes with it. */
export function withProbe(action: Action, approach: Approach, probe: Probe, value: Value): Action {
  return withNamedFile(withValue(withAlongside(action, approach, probe), approach.slot, value), value, approach);
}

/** The action with the values that a probe puts in other fields than its own. */
function withAlongside(action: Action, arrival: Arrival, { alongside, request }: Probe): Action {
  if (request && action.kind === "http")
    return { ...action, ...request, headers: { ...action.headers, ...request.headers } };
  if (!alongside) return action;
  return neighboursOf(arrival).reduce(
    (draft, other, index) => (alongside.has(index) ? withValue(draft, other, alongside.get(index) ?? null) : draft),
    action,
  );
}

/** Of a path, the last segments are the likeliest to be parameters. */
export function neighboursOf({ input: { action }, slot }: Arrival): Slot[] {
  const texts = slotsOf(action).filter(
    (other) =>
      !/path-tail|env|cookies/.test(other.place) &&
      other.at.join() !== slot.at.join() &&
      typeof valueAt(action, other) === "string",
  );
  const segments = texts.filter(({ place }) => place === "path").slice(1);
  return [
    ...texts.filter(({ place }) => place !== "path").slice(0, MAX_NEIGHBOURS),
    ...segments.slice(-MAX_NEIGHBOURS),
  ];
}

function parameterAt(action: Action, { at: [start, index, , position] }: Slot, { flow }: Target): string {
  if (action.kind === "run" && start === "argv")
    return /^--?(.+)/.exec(textOf(action.argv[Number(index) - 1] ?? null))?.[1] ?? "";
  if (action.kind !== "call" || start !== "steps") return "";
  const before = action.steps[Number(index) - 1];
  const callee = before && "get" in before ? before.get : action.unexported;
  return flow.functions.find(({ name }) => name === callee)?.parameters[Number(position)]?.name ?? "";
}

function isScalarField(action: Action, slot: Slot): boolean {
  return /query|body|argument/.test(slot.place) && typeof valueAt(action, slot) !== "object";
}

function markedBeside({ input }: Arrival, arrivals: Arrival[]): Trace[] {
  return arrivals.filter((other) => keyOf(other.input.action) === keyOf(input.action)).map(({ marked }) => marked);
}
