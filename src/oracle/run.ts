import { debuglog } from "node:util";
import type { RunningChecks } from "../ecosystems/checks.ts";
import type { Program } from "../ecosystems/program.ts";
import type { Runtime, UnitSupport } from "../languages/runtime.ts";
import { runtimeFor } from "../languages/runtimes.ts";
import { languageOf } from "../model/language.ts";
import { blankObservation, OracleGap, type OracleObservation } from "../model/oracle.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { NOTHING_RECORDED, type Recorded, readRecording } from "./discover/recording.ts";
import { shippedValues, type ValueGroup } from "./discover/shipped-values.ts";
import * as gaps from "./gaps.ts";
import { withCaller } from "./harness/compiled.ts";
import { Harnesses } from "./harness/harnesses.ts";
import { configMaker, type ConfigOf, type Witness } from "./harness/config.ts";
import { testFilesFor } from "./harness/test.ts";
import { Unit } from "./harness/unit.ts";
import { unwatchedLines } from "./harness/unwatched.ts";
import type { OraclePlan, Target } from "./plan.ts";
import type { Tried } from "./search/explorer.ts";
import { type RunningHarness, Search } from "./stages.ts";

export interface OracleContext {
  sandbox: Sandbox;
  revisions: Pick<RunningChecks, "base" | "head" | "recorded" | "alone" | "rebuilt">;
  /** Nothing else waits for the project to be installed, so the oracle asks for that only when it must. */
  skipChecks?: boolean | undefined;
  /** The one harness to use, in place of each in turn. */
  harness?: RunningHarness | undefined;
  witnesses?: Record<"base" | "head", Witness> | undefined;
  hasTime?: () => boolean;
  progress?: (text: string) => void;
}

const log = debuglog("fixtrial");

type Programs = Record<"base" | "head", Program>;
type Observations = Map<Target, OracleObservation>;

/** How often the `unit` harness may start again with more packages installed. */
const MAX_ROUNDS = 3;

/** One observation for each alert of the plan; null where no harness could run it. */
export async function runOracle(plan: OraclePlan, context: OracleContext): Promise<(OracleObservation | null)[]> {
  const found: Observations = new Map();
  const oracle = new Oracle(plan, context);
  // A recipe says how the service is to be tried, so stand-ins must not hide that it falls short.
  const hasRecipe = Object.keys(plan.recipe).length > 0;
  const isServiceLast = context.skipChecks && !hasRecipe && !(await oracle.needsService());
  const order: RunningHarness[] = isServiceLast ? ["unit", "test", "service"] : ["service", "unit", "test"];
  for (const harness of context.harness ? [context.harness] : order) {
    const isOpen = (seen: OracleObservation | undefined): boolean =>
      (!isAnswered(seen) ||
        (harness !== "service" && lacksInputs(seen)) ||
        (harness === "test" && restsOnGuesses(seen))) &&
      !(hasRecipe && seen?.harness === "service");
    const open = plan.trials.flatMap(({ target }) => (target && isOpen(found.get(target)) ? target : []));
    if (open.length === 0) continue;
    const running = harness === "service" ? oracle.asService(open) : oracle.alone(harness, open);
    for (const [target, seen] of await running.finally(() => oracle.close())) {
      log("The %s harness leaves %j", harness, seen.gaps);
      found.set(target, better(found.get(target), seen));
    }
  }
  return plan.trials.map(({ alert, target }) =>
    target ? (found.get(target) ?? null) : { ...blankObservation("search"), gaps: [gaps.unsupported(alert)] },
  );
}

/** A harness answers once an input of its has run the line, or it has shown what stops every input. */
function isAnswered(seen: OracleObservation | undefined): boolean {
  return (
    seen !== undefined &&
    (seen.entry !== null || seen.load_failure !== null || seen.gaps.some(({ kind }) => kind === "skipped"))
  );
}

/** The line ran, but no input brought a value there, or none worked. */
function lacksInputs(seen: OracleObservation | undefined): boolean {
  const lacks = ({ kind }: OracleGap): boolean =>
    kind === "nothing_kept" || (kind === "unexposed" && seen?.coverage?.slots.seen === 0);
  return seen !== undefined && !demonstrates(seen) && seen.gaps.some(lacks) && !objects(seen);
}

/** Made-up arguments missed a branch, had no effect, or had one that nobody may be able to cause. Tests have real ones. */
function restsOnGuesses(seen: OracleObservation | undefined): boolean {
  const isUnsure = ({ kind }: OracleGap): boolean => kind === "unexposed" || kind === "doubtful";
  const missesBranch = seen?.coverage?.left_out.some(({ kind }) => kind === "branch" || kind === "changed_block");
  return seen?.harness === "unit" && !demonstrates(seen) && (seen.gaps.some(isUnsure) || Boolean(missesBranch));
}

function demonstrates({ open, lost }: OracleObservation): boolean {
  return open.length + lost.length > 0;
}

function objects({ gaps: found }: OracleObservation): boolean {
  return found.some(({ kind }) => kind === "behaviour_changed" || kind === "doubtful");
}

function isBroken({ gaps: found }: OracleObservation): boolean {
  return found.some(({ kind }) => kind === "broken");
}

/** Where neither ran the line, the service's account says more about what to set up. */
function better(earlier: OracleObservation | undefined, later: OracleObservation): OracleObservation {
  if (earlier && isAnswered(earlier)) {
    // A doubt gives way only to a demonstration.
    const tellsMore = lacksInputs(earlier) || demonstrates(later) || (later.baseline_exposed && !objects(earlier));
    return isAnswered(later) && !lacksInputs(later) && tellsMore ? later : earlier;
  }
  if (!earlier || isAnswered(later)) return later;
  if (later.harness === "test") return earlier;
  if (isBroken(earlier) !== isBroken(later)) return isBroken(earlier) ? earlier : later;
  return earlier.harness === "service" ? earlier : later;
}

class Oracle {
  readonly #plan: OraclePlan;
  readonly #context: OracleContext;
  readonly #lines: Target[];
  readonly #runtime: Runtime;
  readonly #searches: Search[] = [];
  #groups: Promise<ValueGroup[]> | undefined;

  constructor(plan: OraclePlan, context: OracleContext) {
    this.#plan = plan;
    this.#context = context;
    this.#lines = plan.trials.flatMap(({ target, siblings }) => (target ? [target, ...siblings] : []));
    this.#runtime = runtimeFor(this.#lines.map(({ place }) => languageOf(place.file)).find(Boolean));
  }

  async needsService(): Promise<boolean> {
    return (await this.#runtime.unit?.needsService?.(this.#plan.fix.base)) ?? false;
  }

  async asService(open: Target[]): Promise<Observations> {
    const targets = open.filter(({ inPage, probing }) => !inPage && !probing.needsStandIns);
    const programs = targets.length > 0 ? await this.#built() : undefined;
    if (!programs) return new Map();
    const isService = programs.base.startCommands.length > 0;
    const canCall = this.#runtime.unit !== undefined;
    if (!isService && !canCall && !targets.some(({ scene }) => scene.language))
      return new Map(
        targets.map((target) => [
          target,
          { ...blankObservation("search"), gaps: [gaps.unsupported(target.scene.alert)] },
        ]),
      );
    const observations = await (await this.#open("service", targets, programs)).run();
    // Why no command of a library got to the line says less than why no call did.
    const isTelling = (seen: OracleObservation): boolean => isService || !canCall || isAnswered(seen) || isBroken(seen);
    return new Map([...observations].filter(([, seen]) => isTelling(seen)));
  }

  async close(): Promise<void> {
    await Promise.all(this.#searches.map((search) => search.close()));
  }

  /** The `unit` and `test` harnesses, in which modules run without the application around them. */
  async alone(harness: "unit" | "test", targets: Target[]): Promise<Observations> {
    const { unit: support } = this.#runtime;
    const testable = harness === "test" ? targets.filter(({ inPage, probing }) => !inPage && !probing.breakers) : [];
    const tests = testable.flatMap((target) => testFilesFor(target, this.#plan));
    if (!support || (harness === "test" && (!support.instrumentTest || tests.length === 0))) return new Map();
    const whole = this.#context.skipChecks || support.callerFiles ? undefined : await this.#built();
    // Without a manifest, the imports say best what to install.
    const built = whole?.base.isBare ? undefined : whole;
    const unit = new Unit(this.#plan, this.#lines, support, tests);
    await unit.choosePackages();
    const open = async (earlier?: Search): Promise<Search | undefined> => {
      const fetching = built ?? this.#context.revisions.alone({ names: [...unit.wanted], wellKnown: unit.wellKnown });
      const [programs] = await Promise.all([fetching, unit.edits(), this.#shipped()]);
      const isSame =
        JSON.stringify(programs?.head) === JSON.stringify(earlier?.harnesses.head.config.program) &&
        JSON.stringify(programs?.base) === JSON.stringify(earlier?.harnesses.base.config.program);
      return programs && !isSame
        ? this.#open(harness, harness === "test" ? testable : targets, programs, unit, earlier)
        : undefined;
    };
    return searchInRounds(unit, open, built || support.callerFiles ? 1 : MAX_ROUNDS);
  }

  #shipped(): Promise<ValueGroup[]> {
    return (this.#groups ??= shippedValues(this.#plan.project));
  }

  async #built(): Promise<Programs | undefined> {
    const { revisions } = this.#context;
    const [base, head] = await Promise.all([revisions.base, revisions.head, revisions.recorded]);
    return base && head ? { base, head } : undefined;
  }

  /** Base comes first, so that head finds all that it shares with base compiled. */
  async #compiled(
    { base, head }: Programs,
    edits: Record<"base" | "head", Map<string, string>>,
    support: UnitSupport,
    configOf: ConfigOf,
  ): Promise<Harnesses> {
    const built = (program: Program, files: Map<string, string>): Promise<Program> =>
      withCaller(program, files, this.#lines, this.#plan, support);
    const unchanged = [...edits.head].filter(([file]) => !this.#plan.headEdits.has(file));
    const [before, after] = [await built(base, edits.base), await built(head, edits.head)];
    const written = (): Promise<Program> => built(head, new Map(unchanged));
    return new Harnesses(configOf("base", before), configOf("head", after), { written });
  }

  async #open(
    harness: RunningHarness,
    targets: Target[],
    { base, head }: Programs,
    unit?: Unit,
    earlier?: Search,
  ): Promise<Search> {
    const [plan, runtime, { sandbox, witnesses, skipChecks }] = [this.#plan, this.#runtime, this.#context];
    const recorded: Recorded = skipChecks ? NOTHING_RECORDED : await readRecording(plan);
    const configOf = await configMaker(
      plan,
      this.#lines,
      runtime,
      sandbox,
      recorded.environment,
      await unit?.environment(base),
    );
    const { revisions } = this.#context;
    const unwatched = unit ? [] : await unwatchedLines(this.#lines, plan, base);
    const edits = (await unit?.edits()) ?? { base: undefined, head: plan.headEdits };
    const instrumented = unit || edits.head.size === 0 ? null : await revisions.rebuilt("head", edits.head);

    const harnesses =
      runtime.unit?.callerFiles && unit
        ? await this.#compiled({ base, head }, await unit.edits(), runtime.unit, configOf)
        : new Harnesses(
            { ...configOf("base", base), edits: edits.base, unwatched, witness: witnesses?.base },
            { ...configOf("head", head), program: instrumented ?? head, edits: edits.head, witness: witnesses?.head },
            unit ? {} : { written: async () => head, second: () => revisions.rebuilt("base", plan.recording.edits) },
          );
    await unit?.supplySettings(harnesses);
    const groups = [...(await this.#shipped())];
    const search = new Search(targets, { harness, plan, harnesses, groups, recorded, earlier }, this.#context);
    this.#searches.push(search);
    return search;
  }
}

/** Starts again with more packages installed, as long as their stand-ins may be what decides. */
async function searchInRounds(
  unit: Unit,
  open: (earlier?: Search) => Promise<Search | undefined>,
  rounds: number,
): Promise<Observations> {
  const found: Observations = new Map();
  const withMore = (search: Search, packages: string[]): Promise<Search | undefined> | undefined =>
    rounds > 1 && unit.want(packages) ? (rounds--, open(search)) : undefined;
  const reached = (best: (Tried | undefined)[]): number => best.filter(Boolean).length;

  for (let search = await open(); search; ) {
    const current: Search = search;
    const best = await current.scout();
    const next = await withMore(current, unit.inTheWay(current.harnesses.base, best));
    if (next && reached(await next.scout()) >= reached(best)) {
      await current.close();
      search = next;
      continue;
    }
    await next?.close();
    const observations = await current.run();
    await current.close();
    const { forFix, others } = unit.standingIn(current.harnesses, [...observations.values()]);
    for (const [target, seen] of observations) {
      // What a fix does without a part of itself demonstrates nothing.
      if (forFix.length > 0) Object.assign(seen, { open: [], lost: [], gaps: [gaps.fixStoodIn(forFix), ...seen.gaps] });
      if (isAnswered(seen) || !isAnswered(found.get(target))) found.set(target, seen);
    }
    search = await withMore(current, [...forFix, ...others]);
  }
  return found;
}
