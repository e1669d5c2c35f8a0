import { posix } from "node:path";
import type { Call } from "../../model/action.ts";
import { firstOfEach } from "../../model/groups.ts";
import { OracleGap } from "../../model/oracle.ts";
import { eventsOf, succeeded, type Trace } from "../../model/trace.ts";
import { stringsIn } from "../../weaknesses/grammar/text.ts";
import { requestsOfTest, testFilesFor } from "../harness/test.ts";
import { displayAction } from "../inputs/display.ts";
import { inputOf } from "../inputs/input.ts";
import { givenSlot, type Slot } from "../inputs/slots.ts";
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
    const arrivals: Arrival[] = [];
    for (const test of explorer.coverageOf(target).atMost(ways, MAX.reaching, "search", named))
      arrivals.push(...(await this.#arrivalsIn(test, target)));
    // Beside what a client sends, a test's other texts are its set-up.
    const sent = arrivals.filter(({ marked }) => isSent(marked, target));
    return sent.length > 0 ? sent : this.#withPublicity(arrivals);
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
      const { result, output } = await explorer.play(inputOf(listing, ""));
      if (result?.ending !== "returned") this.loadFailures.push(result?.error ?? output);
      // A test that the fix changes may have pinned the very behaviour that was unsafe.
      const standing = plan.fix.changes.some(({ basePath }) => basePath === file) ? "plausible" : "established";
      for (const test of likeliestFirst(stringsIn(result?.value), target)) {
        if (explorer.exhausted) return coverage.cut("search", `further tests in ${file}`);
        await explorer.try(inputOf({ ...listing, test }, "one of the project's tests", standing));
      }
    }
  }

  /** Each text that the test uses before the line, latest first, in an input of its own. */
  async #arrivalsIn({ input, trace }: Tried, target: Target): Promise<Arrival[]> {
    const end = trace.events.findLastIndex((event) => event.type === "line" && event.id === target.id);
    const literals = eventsOf({ ...trace, events: trace.events.slice(0, end) }, "literal").reverse();
    const coverage = this.#explorer.coverageOf(target);
    const arrivals: Arrival[] = [];
    for (const { name, text } of coverage.atMost(
      firstOfEach(literals, (each) => each.name),
      MAX.literals,
      "search",
      (each) => each.name,
    )) {
      const action = { ...input.action, given: { [name]: text } };
      arrivals.push(...(await follow({ ...input, action }, givenSlot(action, name), trace, target, this.#explorer)));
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
      const [[first], [taker = "_"]] = [enteredFrom(0), enteredFrom(start)];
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
