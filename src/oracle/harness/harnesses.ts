import type { Program } from "../../ecosystems/program.ts";
import { pageOfScript } from "../../languages/embedded.ts";
import { type Action, functionsLeftOut } from "../../model/action.ts";
import { Harness } from "./harness.ts";
import { type HarnessConfig, runsAlone } from "./config.ts";
import { Turns } from "./turns.ts";

export interface Pair {
  base: Harness;
  head: Harness;
}

interface OtherBuilds {
  /** Head without instrumentation, where its configuration has a build with it. */
  written?: () => Promise<Program>;
  /** Builds base once more. Null where it has no build step. */
  second?: () => Promise<Program | null>;
}

/** Both revisions, and the fresh copies of them in which a finding has to repeat. */
export class Harnesses implements Pair {
  readonly base: Harness;
  readonly head: Harness;
  /** The processes that take a part of the probes, on another processor. */
  readonly seconds: Partial<Pair> = {};
  readonly #builds: OtherBuilds;
  #second: Promise<Program | null> | undefined;
  #written: Promise<Program> | undefined;
  #expected: Action | undefined;
  #loading: Promise<void> | undefined;
  #isRefreshed = false;

  constructor(base: HarnessConfig, head: HarnessConfig, builds: OtherBuilds = {}) {
    const turns = base.sandbox.isolation === "none" ? new Turns() : undefined;
    this.base = new Harness("base", base, turns);
    this.head = new Harness("head", head, turns);
    this.#builds = builds;
  }

  get both(): Harness[] {
    return [this.base, this.head];
  }

  /** Whether several processes of one revision can run side by side, and start in a moment. */
  get #allowsMore(): boolean {
    return runsAlone(this.base.config) && this.base.config.sandbox.isolation !== "none";
  }

  secondOf(side: keyof Pair): Harness | undefined {
    return this.#allowsMore ? (this.seconds[side] ??= this[side].twin({ witness: undefined })) : undefined;
  }

  /** The first action that gets to a line on base shows what both revisions have to load, which they do meanwhile. */
  expect(action: Action): void {
    if (!this.#allowsMore || this.#isRefreshed) return;
    this.#loading ??= this.head.loadAhead((this.#expected = action));
    if (this.base.used) this.base.keepSpareFor(this.#expected);
  }

  /** Both revisions without what earlier inputs have changed, and with the same modules loaded. */
  async refresh(): Promise<void> {
    this.#isRefreshed = true;
    await this.#loading;
    this.base.keepSpareFor(undefined);
    await Promise.all(
      this.both.map(async (harness) => {
        if (harness.used) await harness.restart();
        if (this.#expected) await harness.loadAhead(this.#expected);
      }),
    );
  }

  async close(): Promise<void> {
    this.base.keepSpareFor(undefined);
    await Promise.all([...this.both, ...Object.values(this.seconds)].map((harness) => harness.close()));
  }

  /** Head as it was written, unless one of these inputs cannot run there. */
  async asWritten(actions: Action[]): Promise<Harness> {
    if (actions.some(needsInstrumentation)) return this.head.twin();
    const program = await (this.#written ??= this.#builds.written?.());
    return this.head.twin({ edits: undefined, program: program ?? this.head.config.program });
  }

  /** A second run of base, from a second build if that is asked for, beside head as it was written. */
  async control(actions: Action[], needsBuild: boolean): Promise<Pair> {
    const program = needsBuild ? await (this.#second ??= this.#builds.second?.()) : null;
    return { base: this.base.twin(program ? { program } : {}), head: await this.asWritten(actions) };
  }
}

/** Only instrumented code skips a function, fails a `try` or swaps a test's text, and has a template's script as a file. */
function needsInstrumentation(action: Action): boolean {
  const failsTry = Object.keys(action.given ?? {}).some((name) => /^try \d+ in /.test(name));
  return (
    failsTry ||
    functionsLeftOut(action).length > 0 ||
    (action.kind === "call" && (action.test ?? pageOfScript(action.module)) !== undefined)
  );
}
