import { posix } from "node:path";
import type { Call } from "../../model/action.ts";
import { FAILED_TEST } from "../../model/agent.ts";
import { firstOfEach } from "../../model/groups.ts";
import { OracleGap } from "../../model/oracle.ts";
import { eventsOf, succeeded, type Trace } from "../../model/trace.ts";
import { stringsIn } from "../../weaknesses/grammar/text.ts";
import { requestsOfTest, testFilesFor } from "../harness/test.ts";
import { displayAction } from "../inputs/display.ts";
import { inputOf } from "../inputs/input.ts";
import { givenSlot, type Slot, withValue } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import type { Arrival } from "../search/arrival.ts";
import { arrivalsAt } from "../search/arrivals.ts";
import { Explorer, type Tried } from "../search/explorer.ts";
import { follow } from "../search/follow.ts";
import { nameOf } from "./leads.ts";
import type { Reacher } from "./reach.ts";

const MAX = { reaching: 6, literals: 30 };
/** How many tests are run to find those that reach the line. */
const MOST_TESTS = 150;

/** The ways in that the project's tests take, which bring their own objects, fixtures, hosts and logins. */
export class TestEntries implements Reacher {
  readonly gaps: OracleGap[] = [];
  readonly loadFailures: string[] = [];
  readonly #explorer: Explorer;
  /** The texts that a test file uses as it loads, before any of its tests runs. */
  readonly #atLoad = new Set<string>();
  #hasClient = false;

  constructor(explorer: Explorer) {
    this.#explorer = explorer;
  }

  async arrivals(target: Target, thorough: boolean): Promise<Arrival[]> {
    const explorer = this.#explorer;
    if (thorough) await explorer.within(MOST_TESTS, () => this.#runTests(target));
    const tests = explorer.reaching(target);
    if (target.probing.slotless) return arrivalsAt(target, explorer, () => []);
    const ways = firstOfEach(tests, ({ trace }) => explorer.progressTo(target).blocksOnWay(trace).join());
    const named = ({ input }: Tried): string => displayAction(input.action);
    const some = explorer.coverageOf(target).atMost(ways, MAX.reaching, "search", named);
    const arrivals: Arrival[] = [];
    // What all of a file's tests share is their set-up, unless they have no texts of their own, as with a table of inputs.
    for (const atLoad of [false, true])
      for (const test of arrivals.length === 0 ? some : [])
        arrivals.push(...(await this.#arrivalsIn(test, atLoad, target)));
    return this.#ofOutsiders(arrivals, target);
  }

  async along(test: Tried, target: Target): Promise<Arrival[]> {
    return this.#ofOutsiders(await this.#arrivalsIn(test, false, target), target);
  }

  /** Beside what a client sends, a test's other texts are its set-up. */
  async #ofOutsiders(arrivals: Arrival[], target: Target): Promise<Arrival[]> {
    const sent = arrivals.filter(({ marked }) => isSent(marked, target));
    this.#hasClient ||= sent.length > 0;
    return this.#hasClient ? sent : this.#withPublicity(arrivals);
  }

  absentFrom(): Slot[] {
    return [];
  }

  async #runTests(target: Target): Promise<void> {
    const explorer = this.#explorer;
    const { plan, harness } = explorer;
    const coverage = explorer.coverageOf(target);
    for (const file of testFilesFor(target, plan)) {
      if (explorer.reaching(target).some(({ trace }) => succeeded(trace))) {
        coverage.cut("search", file);
        continue;
      }
      const module = posix.relative(`/${harness.config.program.directory}`, `/${file}`);
      const listing: Call = { kind: "call", module, test: "", steps: [] };
      const loading = await explorer.play(inputOf(listing, ""), listing, { detailed: true });
      const { result, output } = loading;
      for (const { name } of eventsOf(loading, "literal")) this.#atLoad.add(`${module} ${name}`);
      if (result?.ending !== "returned") this.loadFailures.push(result?.error ?? output);
      // A test that the fix changes may have pinned the very behaviour that was unsafe.
      const standing = plan.fix.changes.some(({ basePath }) => basePath === file) ? "plausible" : "established";
      for (const test of likeliestFirst(stringsIn(result?.value), target)) {
        if (explorer.exhausted) return coverage.cut("search", `further tests in ${file}`);
        const tried = await explorer.try(inputOf({ ...listing, test }, "one of the project's tests", standing));
        // One that fails on base shows a way to the line, and not what should happen there.
        if (stringsIn(tried.trace.result?.value).at(-1) === FAILED_TEST) tried.input.standing = "guessed";
      }
    }
  }

  /** Each text that the test uses before the line, latest first, in an input of its own. */
  async #arrivalsIn({ input, trace }: Tried, atLoad: boolean, target: Target): Promise<Arrival[]> {
    const end = trace.events.findLastIndex((event) => event.type === "line" && event.id === target.id);
    const module = input.action.kind === "call" ? input.action.module : "";
    const literals = eventsOf({ ...trace, events: trace.events.slice(0, end) }, "literal")
      .filter(({ name }) => this.#atLoad.has(`${module} ${name}`) === atLoad)
      .reverse();
    const different = firstOfEach(literals, ({ name }) => name);
    const coverage = this.#explorer.coverageOf(target);
    const arrivals: Arrival[] = [];
    for (const { name, text } of coverage.atMost(different, MAX.literals, "search", (each) => each.name)) {
      const action = { ...input.action, given: { ...input.action.given, [name]: text } };
      const slot = givenSlot(action, name);
      for (const arrival of await follow({ ...input, action }, slot, trace, target, this.#explorer)) {
        const marked = await this.#explorer.play(input, withValue(action, slot, arrival.form), { detailed: true });
        if (!namesOwnFile(marked, name, target)) arrivals.push(arrival);
      }
    }
    return arrivals;
  }

  /** A test that does not start from the public API says nothing of what an outsider can send. */
  async #withPublicity(arrivals: Arrival[]): Promise<Arrival[]> {
    const entry: Call = { kind: "call", module: ".", steps: [] };
    const { result } = await this.#explorer.play(inputOf(entry, ""), entry, { describe: true });
    const offered = result?.callables.filter(({ unexported }) => !unexported) ?? [];
    const names = new Set(
      offered.flatMap((callable) => [nameOf(callable), /^[^(]*?([\w$]+)\s*\(/.exec(callable.source)?.[1]]),
    );
    const { blocks } = this.#explorer.plan.instrumenter;
    return arrivals.map((arrival) => {
      const { events } = arrival.ordinary;
      const start = events.findIndex((event) => event.type === "literal" && event.name === arrival.slot.at[1]);
      const enteredFrom = (index: number): string[] =>
        events.slice(index).flatMap((event) => (event.type === "block" && blocks[event.id]?.name) || []);
      const [first] = enteredFrom(0);
      // A constructor's text may be a setting. A document is not, and its host makes its objects before it hands that over.
      const isDocument = typeof arrival.form === "string" && arrival.form.includes("\n");
      const taker = enteredFrom(start).find((name) => !isDocument || name !== "__init__") ?? "_";
      const isPublic = (names.has(first) || names.has(taker)) && !taker.startsWith("_");
      return { ...arrival, input: { ...arrival.input, internal: !isPublic } };
    });
  }
}

function isSent(marked: Trace, { scene }: Target): boolean {
  return requestsOfTest(marked).some(({ url, headers, body }) =>
    JSON.stringify([url, headers, body]).includes(scene.mark),
  );
}

/** Tests are named after what they try, so those that share words with the functions around the line come first. */
function likeliestFirst(tests: string[], { flow }: Target): string[] {
  const wordsOf = (name: string): string[] => (name.match(/[A-Z]?[a-z]+/g) ?? []).map((word) => word.toLowerCase());
  const near = new Set([...flow.distances].flatMap(([name, distance]) => (distance === 0 ? wordsOf(name) : [])));
  const shared = (test: string): number => new Set(wordsOf(test).filter((word) => near.has(word))).size;
  return tests.toSorted((a, b) => shared(b) - shared(a));
}

/** A test that writes a file of this name itself would have a probe's effect on any revision. */
function namesOwnFile({ events }: Trace, literal: string, { scene }: Target): boolean {
  const after = events.slice(events.findIndex((event) => event.type === "literal" && event.name === literal) + 1);
  const next = after.find(
    (event) => event.type === "block" || (event.type === "file" && event.writes && event.path.includes(scene.mark)),
  );
  return next?.type === "file";
}
