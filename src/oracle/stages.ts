import { posix } from "node:path";
import { type Action, functionsLeftOut } from "../model/action.ts";
import { firstOfEach } from "../model/groups.ts";
import { blankObservation, type HarnessKind, type OracleObservation } from "../model/oracle.ts";
import { at } from "../model/wording.ts";
import { type Approach, approachesOf, sendProbe } from "./attack/approach.ts";
import { attack } from "./attack/attack.ts";
import { expose } from "./attack/expose.ts";
import { withRepeatsLast } from "./attack/repeats.ts";
import { startSecondHead } from "./attack/share.ts";
import { TestEntries } from "./discover/tests.ts";
import * as gaps from "./gaps.ts";
import { Harnesses } from "./harness/harnesses.ts";
import { displayAction } from "./inputs/display.ts";
import { inputOf } from "./inputs/input.ts";
import { keyOf } from "./inputs/keys.ts";
import { type Slot, valueAt, withValue } from "./inputs/slots.ts";
import { checkLoading } from "./preserve/loading.ts";
import { type KeptPages, Preservation } from "./preserve/preserve.ts";
import type { Use } from "./preserve/use.ts";
import { useOfBranch, usesOf } from "./preserve/uses.ts";
import type { OraclePlan, Target } from "./plan.ts";
import type { Arrival } from "./search/arrival.ts";
import { arrivalsAlong } from "./search/arrivals.ts";
import { branchesTo } from "./search/branches.ts";
import { Explorer, type Tried } from "./search/explorer.ts";
import { ModuleEntries } from "./discover/modules.ts";
import type { Reacher } from "./discover/reach.ts";
import { StartedEntries } from "./discover/started.ts";
import type { Recorded } from "./discover/recording.ts";
import type { ValueGroup } from "./discover/shipped-values.ts";
import { withSettingsUnset } from "./search/unset.ts";

/** One alert on its way through the search. */
interface Case {
  target: Target;
  observation: OracleObservation;
  approaches: Approach[];
  siblings: { target: Target; approaches: Approach[] }[];
  uses: Use[];
  controls: Use[];
  /** Inputs that get to the line by other branches, of either revision, than those of the approaches. */
  ways: Tried[];
  isSought?: true;
  unreached?: true;
}

export type RunningHarness = Exclude<HarnessKind, "static">;

/** What a search runs in, and what it starts from. */
interface Setting {
  harness: RunningHarness;
  plan: OraclePlan;
  harnesses: Harnesses;
  groups: ValueGroup[];
  recorded: Recorded;
  /** A search of the same modules with fewer packages installed. */
  earlier?: Search | undefined;
}

interface Pace {
  hasTime?: () => boolean;
  progress?: (text: string) => void;
}

/** How many inputs may go into looking for one sibling, and for all of an alert's. They decide no verdict. */
const SIBLING_INPUTS = { each: 80, all: 200 };
const MAX_NEW_WAYS = 12;
/** How many inputs may look for values in the data of modules that run alone, where most of it is stand-ins. */
const LOOKUPS_ALONE = 100;

/** Reach, preserve, then attack. Each stage runs for every alert before the next, so a batch shares its processes. */
export class Search {
  readonly harnesses: Harnesses;
  readonly #harness: HarnessKind;
  readonly #plan: OraclePlan;
  readonly #explorer: Explorer;
  readonly #reacher: Reacher;
  readonly #pages: KeptPages = new Map();

  readonly #cases: Case[];
  readonly #pace: Pace;
  #warming: Promise<unknown> | undefined;

  constructor(targets: Target[], { harness, plan, harnesses, groups, recorded, earlier }: Setting, pace: Pace) {
    this.#harness = harness;
    this.#plan = plan;
    this.harnesses = harnesses;
    this.#pace = pace;
    this.#explorer = new Explorer(plan, harnesses, earlier ? earlier.#explorer.groups : groups);
    const before = earlier && earlier.#reacher instanceof ModuleEntries ? earlier.#reacher : undefined;
    const reachers = {
      service: () => new StartedEntries(this.#explorer, recorded),
      unit: () => new ModuleEntries(this.#explorer, recorded, before),
      test: () => new TestEntries(this.#explorer),
    };
    this.#reacher = reachers[harness]();
    this.#cases = plan.trials.flatMap(({ target, siblings }): Case[] => {
      if (!target || !targets.includes(target)) return [];
      const others = siblings.map((sibling) => ({ target: sibling, approaches: [] }));
      const observation = { ...blankObservation("search"), harness };
      return [{ target, observation, approaches: [], siblings: others, uses: [], controls: [], ways: [] }];
    });
  }

  /** Only reaches the first lines, and gives the best input for each. `run` goes on from there. */
  async scout(): Promise<(Tried | undefined)[]> {
    const [batch = []] = this.#batches();
    await this.#reachAll(batch);
    return batch.map(({ target }) => this.#explorer.reaching(target)[0]);
  }

  async run(): Promise<Map<Target, OracleObservation>> {
    const { base, head } = this.harnesses;
    for (const batch of this.#batches()) {
      if (!batch[0]?.isSought && this.#pace.hasTime?.() === false) {
        for (const { target, observation } of batch) {
          this.#pace.progress?.(`Leaving out ${at(target.place)}`);
          observation.gaps.push(gaps.skipped());
        }
        continue;
      }
      await this.#reachAll(batch);
      await this.#stage(batch, "Finding legitimate use of", (open) => this.#prepare(open));
      await this.#warming;
      // Legitimate use is compared before any probe, and before what the search itself wrote.
      await this.harnesses.refresh();
      await this.#stage(batch, "Comparing legitimate use at", (open) => this.#preserve(open));
      await this.#stage(batch, "Probing", (open) => this.#attack(open));
    }
    await this.#warming;
    for (const { observation, approaches } of this.#cases) {
      const programs = approaches.flatMap(({ input: { action } }) => [
        ...Object.keys(action.programs ?? {}),
        ...functionsLeftOut(action),
      ]);
      const standIns = [
        ...new Set([
          ...base.standIns.imported,
          ...head.standIns.imported,
          ...(base.config.program.leftOut ?? []),
          ...programs,
        ]),
      ].sort();
      if (standIns.length > 0) observation.stand_ins = standIns;
    }
    return new Map(this.#cases.map(({ target, observation }) => [target, observation]));
  }

  async close(): Promise<void> {
    await this.#warming;
    await this.harnesses.close();
  }

  /** Under a budget one alert is finished before the next starts, so that the time decides some of them. */
  #batches(): Case[][] {
    return this.#pace.hasTime ? this.#cases.map((open) => [open]) : [this.#cases];
  }

  async #stage(batch: Case[], name: string, step: (open: Case) => Promise<void>): Promise<void> {
    for (const open of batch) {
      if (open.observation.load_failure || open.unreached) continue;
      this.#pace.progress?.(`${name} ${at(open.target.place)}`);
      await step(open);
    }
  }

  async #reachAll(batch: Case[]): Promise<void> {
    const { config } = this.harnesses.head;
    const server = this.#harness === "service" ? "service" : "caller";
    // Head starts while base is explored. Without a network each, the two could want the same port.
    if (
      config.sandbox.isolation !== "none" &&
      (server === "service" ? config.program.startCommands.length > 0 : config.runtime.unit)
    )
      this.#warming ??= this.harnesses.head.launch(server);
    await this.#stage(
      batch.filter(({ isSought }) => !isSought),
      "Reaching",
      (open) => this.#reach(open),
    );
  }

  async #approachesTo(target: Target, thorough: boolean): Promise<Approach[]> {
    return approachesOf(await this.#reacher.arrivals(target, thorough), target, this.#explorer);
  }

  async #reach(open: Case): Promise<void> {
    const { target, observation } = open;
    open.isSought = true;
    open.approaches = await this.#approachesTo(target, true);
    const { loadFailures } = this.#reacher;
    observation.gaps.push(...this.#reacher.gaps);
    const [first] = [...open.approaches, ...this.#explorer.reaching(target)];
    if (!first) {
      // A fix that does not load shows that without any way to the line.
      open.unreached = true;
      const { config } = this.harnesses.base;
      const module = posix.relative(`/${config.program.directory}`, `/${target.place.file}`);
      if (this.#harness === "unit" && config.runtime.unit && !target.inPage && loadFailures.length === 0) {
        // The search has given base's process globals that head's lacks.
        await this.harnesses.base.close();
        await checkLoading(
          { ...inputOf({ kind: "call", module, steps: [] }, ""), internal: true },
          this.harnesses,
          observation,
        );
      }
      observation.gaps.push(gaps.unreached(target, this.#explorer, this.#plan, loadFailures));
      return;
    }
    const { action, origin, internal } = first.input;
    // Each further input would cost a deadline, and none could show that legitimate use survives.
    const endings = new Set(this.#explorer.reaching(target).map(({ trace }) => trace.ending));
    if (endings.size === 1 && endings.has("stalled")) {
      open.unreached = true;
      observation.gaps.push(gaps.neverEnds(action, target));
      return;
    }
    observation.entry = `${displayAction(action)}, ${origin}`;
    const { runtime, unwatched } = this.harnesses.base.config;
    const inside = unwatched?.includes(target.id) ? ["no sensor: reach is shown by effect alone"] : runtime.evidence;
    observation.evidence = ["markers", "replies", ...inside];
    if (internal && origin !== "called through the public API")
      observation.notes.push("Nothing public reached the line, so its function was called directly.");
  }

  async #prepare(open: Case): Promise<void> {
    open.uses = await this.#explorer.within(this.#explorer.standsAlone ? LOOKUPS_ALONE : Infinity, () =>
      usesOf(open.target, open.approaches, this.#explorer),
    );
    await this.#explorer.within(SIBLING_INPUTS.all, async () => {
      for (const sibling of open.siblings) {
        if (this.#explorer.exhausted) break;
        sibling.approaches = await this.#explorer.within(SIBLING_INPUTS.each, () =>
          this.#approachesTo(sibling.target, false),
        );
      }
    });
  }

  async #preserve(open: Case): Promise<void> {
    const { target, observation, approaches } = open;
    if (approaches[0]) await checkLoading(approaches[0].input, this.harnesses, observation);
    if (observation.load_failure) return;
    await startSecondHead(approaches, target, this.harnesses);
    const preservation = new Preservation(target, this.#explorer, this.#pages);
    await preservation.compare(open.uses);
    await preservation.compareWhatIsStored();
    const absent = (action: Action): Slot[] => this.#reacher.absentFrom(action, target);
    const shown = preservation.onOtherBranches;
    const branches = await branchesTo(target, approaches, this.#explorer, absent);
    open.ways = [...branches.filter(({ isNewWay }) => isNewWay).map(({ tried }) => tried), ...shown];
    await preservation.compare(branches.map((branch) => useOfBranch(branch, approaches, target)));
    await preservation.conclude(observation);
    open.controls = preservation.controls;
    if (
      open.controls.length === 0 &&
      observation.lost.length === 0 &&
      approaches[0] &&
      !observation.gaps.some(({ kind }) => kind === "behaviour_changed")
    )
      observation.gaps.push(gaps.nothingKept(target, approaches[0], this.#plan));
  }

  /** The approaches, with those by the other branches that lead to the line. */
  async #onEveryBranch({ target, approaches, ways }: Case): Promise<Approach[]> {
    if (target.probing.slotless || target.probing.breakers) return approaches;
    const coverage = this.#explorer.coverageOf(target);
    const arrivals: Arrival[] = [...approaches];
    for (const way of coverage.atMost(ways, MAX_NEW_WAYS, "search", ({ input }) => displayAction(input.action)))
      arrivals.push(...(await (this.#reacher.along?.(way, target) ?? arrivalsAlong(way, target, this.#explorer))));
    const slots = firstOfEach(
      approaches,
      ({ input, slot }) => `${keyOf(input.action)} ${slot.place} ${slot.at.join()}`,
    );
    for (const approach of slots) arrivals.push(...(await withSettingsUnset(approach, target, this.#explorer)));
    const different = firstOfEach(arrivals, ({ input, slot, form }) =>
      JSON.stringify([
        withValue(input.action, slot, form),
        slot.place,
        input.readBack,
        ways.some((way) => way.input === input) && valueAt(input.action, slot),
      ]),
    );
    return arrivals.length === approaches.length ? approaches : approachesOf(different, target, this.#explorer);
  }

  async #attack(open: Case): Promise<void> {
    const { target, observation, controls, siblings } = open;
    const approaches = await withRepeatsLast(await this.#onEveryBranch(open), target, this.#explorer);
    await attack(approaches, controls, target, this.#explorer, observation);
    if (!observation.baseline_exposed) observation.gaps.push(gaps.unexposed(target, approaches));
    observation.coverage = this.#explorer.coverageOf(target).summary(approaches);
    for (const sibling of siblings) {
      const [exposure] = await expose(sibling.approaches.slice(0, 2), sibling.target, this.harnesses, 1);
      const onHead =
        exposure && (await sendProbe(exposure.probe, exposure.approach, sibling.target, this.harnesses.head));
      if (onHead?.effect) observation.confirmed_places.push(sibling.target.place);
    }
  }
}
