import { posix as path } from "node:path";
import { pageOfScript } from "../../languages/embedded.ts";
import { runtimeFor } from "../../languages/runtimes.ts";
import type { Action, Call, Value } from "../../model/action.ts";
import type { Callable, CallResult } from "../../model/agent.ts";
import { grouped } from "../../model/groups.ts";
import type { OracleGap } from "../../model/oracle.ts";
import { succeeded } from "../../model/trace.ts";
import { distinct } from "../../weaknesses/grammar/text.ts";
import { keyOf } from "../inputs/keys.ts";
import { type Input, inputOf, isShown } from "../inputs/input.ts";
import type { Slot } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import { worked } from "../preserve/answers.ts";
import type { Arrival } from "../search/arrival.ts";
import { INPUTS_PER_ENTRY } from "../search/entries.ts";
import type { Explorer, Tried } from "../search/explorer.ts";
import { steer } from "../search/steer.ts";
import { type CallExample, callExamples } from "./call-examples.ts";
import { CallSearch } from "./calls.ts";
import { documentedArguments } from "./commands.ts";
import { isCalled } from "./flow.ts";
import { type Lead, leadsFrom, nameOf, NEAR } from "./leads.ts";
import { arrivalsBy, isSeen, type Reacher } from "./reach.ts";
import type { Recorded } from "./recording.ts";
import { ServiceSearch } from "./service.ts";
import { usageOf } from "./usage.ts";

interface Loaded {
  root: Call;
  result: CallResult;
}

const MAX = { modules: 5, applications: 3, globals: 8, earlier: 40 };
/** How many inputs each way into the modules may take. */
const INPUTS = { application: 400, handler: 150, public: 400, direct: 250, whole: 120 };
/** And how many all the ways of one kind may take together. */
const POOLS = { served: 650, direct: 500 };
/** A server among a library's examples is one use of it, and not the one that its users depend on. */
const ILLUSTRATION = /(^|\/)(examples?|samples?|demos?|docs?|bench(marks?)?)\//;
const BROWSER_GLOBAL = /^(window|document|location|navigator|(local|session)Storage|HTML\w*Element|\$|jQuery)$/;
const AS_PROGRAM = "__main__";

/** The ways into modules that run alone, from the most real to the most direct. */
export class ModuleEntries implements Reacher {
  readonly gaps: OracleGap[] = [];
  readonly loadFailures: string[] = [];
  readonly #explorer: Explorer;
  readonly #recorded: Recorded;
  readonly #loaded = new Map<string, Promise<Loaded | undefined>>();
  readonly #services = new Map<string, Promise<ServiceSearch>>();
  readonly #absent = new Map<Target, (action: Action) => Slot[]>();
  #examples: CallExample[] | undefined;
  /** A module that serves requests belongs to an application, whose exports are for its own use. */
  #isApplication = false;

  readonly #earlier: ModuleEntries | undefined;

  /** `earlier` searched the same modules with fewer packages installed. */
  constructor(explorer: Explorer, recorded: Recorded, earlier?: ModuleEntries) {
    this.#earlier = earlier;
    this.#explorer = explorer;
    this.#recorded = recorded;
  }

  async arrivals(target: Target, thorough: boolean): Promise<Arrival[]> {
    this.#examples ??= [...callExamples(this.#explorer.plan.project, target.place.file), ...this.#recorded.calls];
    const served: ServiceSearch[] = [];
    const serve = async (mount: Call): Promise<void> => {
      const service = await this.#serve(mount, target);
      if (served.includes(service)) return;
      served.push(service);
      await service.reach(target, thorough);
    };
    const calls = new CallSearch(this.#explorer, target, this.#examples, serve);
    const moreSlots = (action: Action): Slot[] =>
      distinct([
        ...(served.at(-1)?.requests.optionalSlots(action, target) ?? []),
        ...calls.optionSlots(action),
        ...(this.#earlier?.absentFrom(action, target) ?? []),
      ]);
    this.#absent.set(target, moreSlots);
    let [found, known] = [[] as Arrival[], 0];
    for await (const way of this.#ways(target, calls, serve, thorough)) {
      const reaching = this.#explorer.reaching(target);
      if (reaching.length === known) continue;
      known = reaching.length;
      const arrivals = await arrivalsBy(this.#explorer, target, moreSlots);
      // What a request cannot bring to the line, a direct call would only pretend to.
      const isFinal = way === "application" && reaching.some(({ trace }) => succeeded(trace));
      // An input that only fails shows no legitimate use, which a function further in may yet have.
      const works = Boolean(target.probing.breakers) || !thorough || reaching.some(({ trace }) => worked(trace));
      if ((isSeen(arrivals) && works) || isFinal) return arrivals;
      if (found.length === 0 || isSeen(arrivals)) found = arrivals;
    }
    return found;
  }

  absentFrom(action: Action, target: Target): Slot[] {
    return this.#absent.get(target)?.(action) ?? [];
  }

  /** Tries one way after another, and pauses after each. */
  async *#ways(
    target: Target,
    calls: CallSearch,
    serve: (mount: Call) => Promise<void>,
    thorough: boolean,
  ): AsyncGenerator<string> {
    const explorer = this.#explorer;
    const modules = this.#modulesFor(target);
    const servable = target.inPage || !explorer.harness.config.runtime.unit ? [] : modules;
    const left = { ...POOLS };
    const fromPool = async (pool: keyof typeof POOLS, inputs: number, work: () => Promise<void>): Promise<void> => {
      const before = explorer.spent;
      if (left[pool] > 0) await explorer.within(Math.min(inputs, left[pool]), work);
      left[pool] -= explorer.spent - before;
    };
    yield await this.#repeatEarlier(target);
    for (const module of servable) {
      if (left.served <= 0) break;
      for (const mount of applicationsIn(await this.#load(module, target))) {
        this.#isApplication = true;
        await fromPool("served", INPUTS.application, () => serve(mount));
        yield "application";
      }
    }
    for (const module of servable) {
      const loaded = left.served > 0 ? await this.#load(module, target) : undefined;
      const handlers = loaded?.result.callables.filter(({ serves }) => serves === "handler") ?? [];
      for (const mount of loaded ? nearestHandlers(loaded.root, handlers, target) : []) {
        await fromPool("served", INPUTS.handler, () => serve(mount));
        yield "application";
      }
    }
    const entry = this.#isApplication || target.inPage ? undefined : await this.#load(".", target);
    const exported = (callable: Callable): boolean => callable.unexported === undefined;
    const call = ({ root, result }: Loaded, isWanted: typeof exported, internal: boolean): Promise<void> =>
      calls.reach(root, result.callables.filter(isWanted), internal, thorough);
    if (entry) await explorer.within(INPUTS.public, () => call(entry, exported, this.#hasStartScript()));
    yield "public";
    for (const isWanted of thorough ? [exported, (callable: Callable) => !exported(callable)] : []) {
      for (const module of modules) {
        const loaded = left.direct > 0 ? await this.#load(module, target) : undefined;
        if (loaded?.root.page && isWanted === exported)
          await this.#try([inputOf(loaded.root, "loaded into a page")], target);
        yield "page";
        if (loaded) await fromPool("direct", INPUTS.direct, () => call(loaded, isWanted, true));
        yield "call";
      }
    }
    for (const module of thorough ? servable.slice(0, 2) : []) {
      const inputFor = (words: Value[]): Input =>
        inputOf({ kind: "call", module, unexported: AS_PROGRAM, steps: [{ call: [words] }] }, "run as a program");
      const documented = documentedArguments(explorer.plan.project);
      const lines = await usageOf(inputFor, documented, target, explorer);
      const shown = documented.map(
        (words): Input => ({ ...inputFor(words), origin: "shown in the docs", standing: "plausible" }),
      );
      await this.#try([...shown, ...[...lines, ["sample"]].map(inputFor)], target);
      yield "program";
    }
  }

  /** What got to the line beside stand-ins is likely to get there beside the real packages. Says what way it is. */
  async #repeatEarlier(target: Target): Promise<string> {
    const [explorer, earlier] = [this.#explorer, this.#earlier && this.#earlier.#explorer];
    const reaching = earlier?.reaching(target) ?? [];
    if (!earlier || reaching.length === 0) return "none";
    const entries = grouped(reaching, ({ input }) => keyOf(input.action)).flatMap((same) =>
      same.slice(0, INPUTS_PER_ENTRY),
    );
    const inputs = new Set([...entries, ...reaching.filter(({ input }) => isShown(input))].map(({ input }) => input));
    const starts: Tried[] = [];
    for (const input of [...inputs].slice(0, MAX.earlier)) starts.push(await explorer.settle(input, target));
    const absent = (action: Action): Slot[] => this.absentFrom(action, target);
    await explorer.within(INPUTS.whole, () => steer(explorer, target, starts, { budget: INPUTS.whole, absent }));
    return starts.every(({ input }) => input.action.kind === "http") ? "application" : "call";
  }

  async #try(inputs: Input[], target: Target): Promise<void> {
    const explorer = this.#explorer;
    const tried: Tried[] = [];
    for (const input of inputs) tried.push(await explorer.settle(input, target));
    const starts = tried.toSorted((a, b) => explorer.scoreOf(b, target) - explorer.scoreOf(a, target)).slice(0, 3);
    await explorer.within(INPUTS.whole * 2, () => steer(explorer, target, starts, { budget: INPUTS.whole }));
  }

  #hasStartScript(): boolean {
    return this.#explorer.harness.config.program.startCommands.some(({ origin }) =>
      /script|Procfile|service\./.test(origin),
    );
  }

  /** An input has to pass through the fix, so the files that it changes come first, outermost first. */
  #modulesFor(target: Target): string[] {
    const { flow, place } = target;
    const { plan, harness } = this.#explorer;
    const isChanged = (file: string): boolean => plan.fix.changes.some(({ basePath }) => basePath === file);
    const files = flow.files.filter((file) => file === place.file || !ILLUSTRATION.test(file));
    const leading = files.filter((file) => file === place.file || flow.calls.some((call) => call.file === file));
    const likely = distinct([...files.filter(isChanged).reverse(), ...leading]);
    const taken = this.#explorer.coverageOf(target).atMost(likely, MAX.modules, "search", (file) => file);
    const ordered = distinct([...taken, ...files]).slice(0, MAX.modules);
    // Some frameworks have no application until the file at the top has started it.
    const starter = files.find((file) => /\.listen\(/.test(plan.project.sources.get(file) ?? ""));
    return distinct([...ordered, ...(starter ? [starter] : [])]).map((file) =>
      path.relative(`/${harness.config.program.directory}`, `/${file}`),
    );
  }

  #serve(mount: Call, target: Target): Promise<ServiceSearch> {
    const key = JSON.stringify(mount);
    if (!this.#services.has(key))
      this.#services.set(key, ServiceSearch.open(this.#explorer, mount, this.#recorded, target, []));
    return this.#services.get(key) as Promise<ServiceSearch>;
  }

  #load(module: string, target: Target): Promise<Loaded | undefined> {
    if (!this.#loaded.has(module)) this.#loaded.set(module, this.#loadInItsHost(module, target));
    return this.#loaded.get(module) as Promise<Loaded | undefined>;
  }

  /** A name that base uses and nothing defines is its host's: a browser's, or one that gets a stand-in. */
  async #loadInItsHost(module: string, target: Target): Promise<Loaded | undefined> {
    const { harness } = this.#explorer;
    let root: Call = { kind: "call", module, steps: [], ...(target.inPage && { page: await this.#pageFor(module) }) };
    for (;;) {
      const { result, output } = await this.#explorer.play(inputOf(root, ""), root, { describe: true });
      const said = [result?.error ?? "", ...(result?.failures ?? []).map(({ error }) => error), output];
      const names = distinct(said.flatMap((text) => harness.config.runtime.unit?.undefinedName?.(text) ?? [])).filter(
        (name) => !root.globals?.includes(name),
      );
      if (names.length === 0 || Number(root.globals?.length) >= MAX.globals) {
        if (result?.ending === "returned") return { root, result };
        this.loadFailures.push(result?.error ?? output);
        return undefined;
      }
      const page =
        root.page ?? (names.some((name) => BROWSER_GLOBAL.test(name)) ? await this.#pageFor(module) : undefined);
      root = { ...root, globals: [...(root.globals ?? []), ...names], ...(page && { page }) };
      await harness.close();
    }
  }

  /** The page that holds the script or names it. */
  async #pageFor(module: string): Promise<{ html: string | null }> {
    const { plan, harness } = this.#explorer;
    const own = pageOfScript(module);
    if (own) return { html: own };
    const pages = (await plan.fix.base.grep([path.basename(module)])).filter((file) => /\.html?$/.test(file));
    return {
      html: pages[0] === undefined ? null : path.relative(`/${harness.config.program.directory}`, `/${pages[0]}`),
    };
  }
}

/** The server that a module opened, or else the applications and routers among its names. */
function applicationsIn(loaded: Loaded | undefined): Call[] {
  if (!loaded) return [];
  const { root, result } = loaded;
  // The application comes before the routers that it holds.
  const isWhole = (host: Callable): number => Number(/^(app|application|server|default|)$/i.test(nameOf(host)));
  const hosts = result.callables
    .filter(({ serves }) => serves === "application")
    .sort((a, b) => isWhole(b) - isWhole(a));
  const mounts = hosts.map(({ steps, unexported }): Call => ({ ...root, ...(unexported && { unexported }), steps }));
  return result.listens && mounts.length === 0 ? [root] : mounts.slice(0, MAX.applications);
}

/** The handlers that hold the line or call its function, which are served alone where no application gets there. */
function nearestHandlers(root: Call, handlers: Callable[], target: Target): Call[] {
  // One that another handler calls gets only the requests that this one passes on.
  const isInner = ({ callable }: Lead): number => Number(isCalled(nameOf(callable), target.flow));
  return leadsFrom(root, handlers, 0, Boolean(runtimeFor(target.scene.language).isTyped), target)
    .filter(({ cost, callable }) => cost < NEAR && (callable.steps.length > 0 || root.module !== "."))
    .sort((a, b) => a.cost - b.cost)
    .slice(0, MAX.applications)
    .sort((a, b) => isInner(a) - isInner(b) || (isInner(a) && b.cost - a.cost))
    .map(({ call, callable }) => ({ ...call, steps: callable.steps }));
}
