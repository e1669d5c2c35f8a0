import type { Program } from "../../ecosystems/program.ts";
import { pageOfScript } from "../../languages/embedded.ts";
import { type Action, functionsLeftOut } from "../../model/action.ts";
import { Harness } from "./harness.ts";
import type { HarnessConfig } from "./config.ts";
import { Turns } from "./turns.ts";

export interface Pair {
  base: Harness;
  head: Harness;
}

interface OtherBuilds {
  /** Head without instrumentation, where its configuration has a build with it. */
  written?: Program;
  /** Builds base once more. Null where it has no build step. */
  second?: () => Promise<Program | null>;
}

/** Both revisions, and the fresh copies of them in which a finding has to repeat. */
export class Harnesses implements Pair {
  readonly base: Harness;
  readonly head: Harness;
  readonly #builds: OtherBuilds;
  #second: Promise<Program | null> | undefined;

  constructor(base: HarnessConfig, head: HarnessConfig, builds: OtherBuilds = {}) {
    const turns = base.sandbox.isolation === "none" ? new Turns() : undefined;
    this.base = new Harness("base", base, turns);
    this.head = new Harness("head", head, turns);
    this.#builds = builds;
  }

  get both(): Harness[] {
    return [this.base, this.head];
  }

  /** Head as it was written, unless one of these inputs cannot run there. */
  asWritten(actions: Action[]): Harness {
    const needsEdits = actions.some(needsInstrumentation);
    return this.head.twin(
      needsEdits ? {} : { edits: undefined, program: this.#builds.written ?? this.head.config.program },
    );
  }

  /** A second run of base, from a second build if that is asked for, beside head as it was written. */
  async control(actions: Action[], needsBuild: boolean): Promise<Pair> {
    const program = needsBuild ? await (this.#second ??= this.#builds.second?.()) : null;
    return { base: this.base.twin(program ? { program } : {}), head: this.asWritten(actions) };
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
