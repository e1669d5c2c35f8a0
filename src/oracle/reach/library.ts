import { type Action, asSpecial, type Call, type CallStep } from "../../model/action.ts";
import type { Callable } from "../../model/agent.ts";
import { succeeded } from "../../model/outcome.ts";
import { type Seed, seedOf } from "../inputs/seed.ts";
import { type Slot, slotsOf, valueAt, withValue } from "../inputs/slots.ts";
import type { Manner } from "../lab/session.ts";
import type { Target } from "../plan.ts";
import type { CallExample } from "../survey/call-examples.ts";
import { optionsIn } from "../survey/fields.ts";
import { type Parameter, parametersIn } from "../survey/functions.ts";
import { switchesOfFix } from "../survey/switches.ts";
import {
  argumentLists,
  isOptional,
  SETTINGS,
  sampleArchives,
  unpacksArchives,
  unnamedParameters,
} from "./arguments.ts";
import { type Explorer, reaches, type Tried } from "./explorer.ts";
import { guessesFor, longShots } from "./guesses.ts";
import { isHandler, mounted } from "./mounting.ts";

/** A function to call, and the calls that lead to it. */
interface Lead {
  call: Call;
  callable: Callable;
  /** Lower is likelier to reach the line. */
  cost: number;
  depth: number;
}

const MAX = { calls: 1200, entries: 8, depth: 2, options: 60, climb: 600, unrelated: 12, misses: 8 };
const UNRELATED = 8;
/** A function that waits or starts processes would make the counts above last for many minutes. */
const SLOW = { ms: 500, calls: 30 };
/** A parser picks its handlers from a table, so no chain of names leads from these functions to the line. */
const FRONT_DOOR = /^([a-z]+_)?(loads?|parse|render|decode)$/;
/** Values that take a setting off its default: a count above one, a switch that is on. */
const TURNED = [2, true];

/** Finds calls that lead from a module's exports to a line, through classes, factories, streams and middleware. */
export class LibrarySearch {
  readonly #explorer: Explorer;
  readonly #target: Target;
  readonly #examples: CallExample[];
  /** For each call, where its function takes settings. */
  readonly #settings = new Map<string, number>();
  readonly #parameters = new Map<string, Parameter[]>();
  readonly #switches: string[];
  /** The settings that each file of the flow reads, nearest file first. */
  readonly #options: string[][];
  readonly #made = new Set<string>();
  readonly #promising: Seed[] = [];
  #slowCalls = 0;

  constructor(explorer: Explorer, target: Target, examples: CallExample[]) {
    this.#explorer = explorer;
    this.#target = target;
    this.#examples = examples;
    this.#options = target.flow.files.map((file) => optionsIn(explorer.plan.project.sources.get(file) ?? ""));
    this.#switches = switchesOfFix(target.place, explorer.plan.fix, explorer.plan.project);
  }

  /** Gives the reason when the module does not load. */
  async reach(root: Call, internal: boolean): Promise<string | undefined> {
    const loading = seedOf(root, "loaded into a page");
    // Loading a page is a use of its own. What a module does as it loads takes no input.
    const loaded = root.page
      ? (await this.#explorer.try(loading, { describe: true })).outcome
      : await this.#explorer.play(loading, root, { describe: true });
    if (loaded.result?.ending !== "returned") return loaded.result?.error ?? loaded.output;
    const queue = this.#leads(root, loaded.result.callables, 0, internal);
    const followed = new Set<string>();
    let entries = 0;
    for (let spent = 0; queue.length > 0 && spent < MAX.calls && entries < MAX.entries && !this.#isOver; ) {
      const lead = queue.sort((a, b) => a.cost - b.cost).shift() as Lead;
      if (entries > 0 && lead.cost >= UNRELATED) break;
      let hits = 0;
      let misses = 0;
      const slowBefore = this.#slowCalls;
      const seeds = this.#seeds(lead, internal);
      for (const seed of seeds) {
        if (hits === 0 && !seed.vouched && this.#slowCalls > slowBefore + 1) break;
        // The repository's own examples all run, as they are what legitimate use is compared on.
        if (((hits >= 3 || (entries > 0 && misses >= MAX.misses)) && !seed.vouched) || this.#explorer.exhausted) break;
        // A handler of the project's own is reached through its service or not at all.
        if (internal && seed.action.kind === "http") continue;
        if (this.#made.size === this.#made.add(JSON.stringify(seed.action)).size) continue;
        spent += 1;
        const tried = await this.#try(seed, { describe: lead.depth < MAX.depth });
        misses = tried.novel ? 0 : misses + 1;
        if (this.#slowCalls === slowBefore && (tried.novel || this.#promising.length < 4)) this.#promising.push(seed);
        const more = [tried, ...(await this.#use(tried))];
        hits += Number(more.some(({ outcome }) => reaches(outcome, this.#target) && succeeded(outcome)));
        const callables = tried.outcome.result?.callables ?? [];
        // An object that was made from an archive has the same methods as an empty one, and more for them to do.
        const shape = JSON.stringify([
          lead.callable.steps,
          /"format":"\w+"/.exec(JSON.stringify(seed.action))?.[0],
          callables.map(({ steps }) => steps),
          reaches(tried.outcome, this.#target),
        ]);
        if (seed.action.kind === "call" && followed.size < followed.add(shape).size)
          queue.push(...this.#leads(seed.action, callables, lead.depth + 1, false));
      }
      if (hits === 0 && seeds[0] && lead.cost < 1) hits = await this.#turnSettings(seeds[0]);
      entries += Math.sign(hits);
    }
    if (entries === 0) await this.#climb();
    // A later guess may have spoilt the library's own state, such as a registry, for the call that worked.
    else if (this.#target.scene.language === "python") await this.#explorer.lab.close();
    return undefined;
  }

  /** Settings that the code reads and this input does not set. Any of them may carry a value to the line. */
  optionSlots(action: Action): Slot[] {
    const call = action.kind === "call" ? action : undefined;
    const names = [...new Set(this.#options.slice(0, 3).flat())].slice(0, MAX.options);
    return (call?.steps ?? []).flatMap((step, index) => {
      const key = keyOf(call?.steps.slice(0, index) ?? []);
      const position = this.#settings.get(key);
      const verb = Object.keys(step)[0] ?? "";
      if (!/call|construct/.test(verb)) return [];
      const slot = (name: string, ...at: Slot["at"]): Slot => ({
        at: ["steps", index, verb, ...at],
        place: "argument",
        name,
      });
      const slots = [
        ...(position === undefined ? [] : names.map((name) => slot(name, position, name))),
        ...(this.#parameters.get(key) ?? []).flatMap((parameter, at) =>
          isOptional(parameter, this.#target) ? slot(parameter.name, at) : [],
        ),
      ];
      return slots.filter((slot) => valueAt(action, slot) === undefined);
    });
  }

  get #isOver(): boolean {
    return this.#explorer.exhausted || this.#slowCalls >= SLOW.calls;
  }

  async #try(seed: Seed, manner: Manner = {}): Promise<Tried> {
    const start = performance.now();
    const tried = await this.#explorer.try(seed, manner);
    if (tried.outcome.ending === "stalled") this.#slowCalls += 1;
    if (performance.now() - start > SLOW.ms) this.#slowCalls += 1;
    return tried;
  }

  /** The line may be in a branch that the defaults skip, also those of the object that has the method. Gives the hits. */
  async #turnSettings(seed: Seed): Promise<number> {
    if (this.#target.scene.language !== "python") return 0;
    for (const slot of this.optionSlots(seed.action).slice(0, MAX.options)) {
      for (const value of this.#isOver ? [] : TURNED) {
        const { outcome } = await this.#try({ ...seed, action: withValue(seed.action, slot, value), vouched: false });
        if (reaches(outcome, this.#target) && succeeded(outcome)) return 1;
      }
    }
    return 0;
  }

  #leads(call: Call, callables: Callable[], depth: number, prototypes: boolean): Lead[] {
    const { distances } = this.#target.flow;
    const leads = callables
      .filter(({ steps }) => prototypes || !steps.some((step) => "get" in step && /^prototype$|^_[a-z]/.test(step.get)))
      .map((callable) => {
        const mentioned = (callable.source.match(/[\w$]+/g) ?? []).map(
          (word) => (distances.get(word) ?? UNRELATED) + 1,
        );
        const isDoor = this.#target.scene.language === "python" && depth === 0 && callable.steps.length === 1;
        if (isDoor && FRONT_DOOR.test(nameOf(callable))) mentioned.push(1);
        const holdsLine = new RegExp(`__fixtrial\\d+\\(${this.#target.id},`).test(callable.source);
        const usable = depth > 0 && (callable.steps.length === 0 || callables.length === 1);
        const distance = holdsLine || usable ? 0 : Math.min(distances.get(nameOf(callable)) ?? UNRELATED, ...mentioned);
        return { call, callable, depth, cost: distance + depth * 0.3 + callable.steps.length * 0.1 };
      });
    return [
      ...leads.filter(({ cost }) => cost < UNRELATED),
      ...leads.filter(({ cost }) => cost >= UNRELATED).slice(0, depth === 0 ? MAX.unrelated : 2),
    ];
  }

  #parametersOf(callable: Callable): Parameter[] {
    if (callable.parameters)
      return callable.parameters.map((parameter) => ({ ...parameter, expression: parameter.name, fields: [] }));
    const { source } = callable;
    const own = parametersIn(source);
    const named = this.#target.flow.functions.find(({ name }) => name === nameOf(callable));
    const parameters = named && named.parameters.length >= own.length ? named.parameters : own;
    if (/\barguments\b(?!\);)|\(\.\.\./.test(source) && parameters.length < 2)
      return [...parameters, ...unnamedParameters("target", "source").slice(parameters.length)];
    return parameters.length === 0 && source === "" ? unnamedParameters("value") : parameters;
  }

  #seeds({ call, callable, depth }: Lead, internal: boolean): Seed[] {
    const name = nameOf(callable) || (depth === 0 ? (call.unexported ?? "") : "()");
    const ownName = /^(?:async )?(?:function|class)\*? ([\w$]+)/.exec(callable.source)?.[1];
    const examples = this.#examples.filter(
      (example) => example.name === name || (name === "default" && example.name === "") || example.name === ownName,
    );
    const parameters = this.#parametersOf(callable);
    const steps = [...call.steps, ...callable.steps];
    // JavaScript shows every method of an object, also those that only its own code is meant to call.
    const { docs, tests } = this.#explorer.plan.project;
    const isUndocumented =
      depth > 0 &&
      nameOf(callable) !== "" &&
      callable.source !== "" &&
      ![...docs.values(), ...tests.values()].some((text) => text.includes(name));
    const position = parameters.findIndex((parameter) => SETTINGS.test(parameter.name));
    if (position >= 0) this.#settings.set(keyOf(steps), position);
    this.#parameters.set(keyOf(steps), parameters);

    return argumentLists(parameters, examples, this.#target, this.#explorer.groups).flatMap(({ values, origin }) => {
      const step: CallStep =
        callable.isClass && /^[A-Z]/.test(ownName ?? name) ? { construct: values } : { call: values };
      const action = (position < 0 ? [] : this.#switches).reduce<Call>(
        (draft, name) =>
          withValue(
            draft,
            { at: ["steps", steps.length, Object.keys(step)[0] ?? "", position, name], place: "argument", name },
            true,
          ),
        { ...call, steps: [...steps, step] },
      );
      const seed = {
        ...seedOf(
          action,
          origin ?? (internal ? "called directly" : "called through the public API"),
          origin !== undefined,
        ),
        internal: internal || isUndocumented,
      };
      return values.some((value) => asSpecial(value)?.$fixtrial === "request")
        ? mounted(seed, position, this.#options.flat())
        : [seed];
    });
  }

  /** What a result asks for: a stream is fed, and a handler is mounted. */
  async #use({ seed, outcome: { result } }: Tried): Promise<Tried[]> {
    if (seed.action.kind !== "call" || !result) return [];
    const call = seed.action;
    const contents = unpacksArchives(this.#target)
      ? sampleArchives(this.#target)
      : this.#target.probing.samples(this.#target.scene).slice(0, 2);
    const fed = result.writable
      ? contents.map((feed) => ({ ...seed, action: { ...call, steps: [...call.steps, { feed }] } }))
      : [];
    const tried: Tried[] = [];
    for (const next of [
      ...fed,
      ...(isHandler(result, this.#target)
        ? mounted(seed, this.#settings.get(keyOf(call.steps.slice(0, -1))) ?? -1, this.#options.flat())
        : []),
    ])
      tried.push(await this.#explorer.try({ ...next, vouched: false }));
    return tried;
  }

  async #climb(): Promise<void> {
    const explorer = this.#explorer;
    const wild = longShots(this.#target, explorer.groups, []);
    const mutate = (action: Action): Action => {
      const slot =
        explorer.pick(explorer.pick([slotsOf(action), this.optionSlots(action)]) ?? []) ??
        explorer.pick(slotsOf(action));
      const value =
        explorer.pick(
          explorer.pick([wild, [true], guessesFor(slot?.name ?? "", this.#target, explorer.groups)]) ?? [],
        ) ?? null;
      const present = slot && valueAt(action, slot);
      // Text that the code looks for is often only part of its input.
      const joined =
        typeof present === "string" && typeof value === "string"
          ? explorer.pick([value, present + value, value + present])
          : value;
      return slot ? withValue(action, slot, joined ?? null) : action;
    };
    if (!this.#isOver) await explorer.climb(this.#target, this.#promising, mutate, MAX.climb);
  }
}

function nameOf({ steps }: Callable): string {
  const last = steps.at(-1);
  return last && "get" in last ? last.get : "";
}

/** Which function a chain leads to, whatever the arguments on the way. */
function keyOf(steps: CallStep[]): string {
  return steps.map((step) => ("get" in step ? step.get : "()")).join();
}

export function entryOf(action: Action): string {
  return action.kind === "call" ? `${action.module} ${action.unexported} ${keyOf(action.steps)}` : "";
}
