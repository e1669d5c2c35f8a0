// The `unit` harness runs the alert's module without installing, building or starting the project.
import { posix as path } from "node:path";
import type { Program } from "../../ecosystems/program.ts";
import type { Import, UnitSupport } from "../../languages/runtime.ts";
import type { UnitSettings } from "../../model/agent.ts";
import type { Fix, Snapshot } from "../../model/fix.ts";
import { isTestFile, languageOf } from "../../model/language.ts";
import type { OracleObservation } from "../../model/oracle.ts";
import { eventsOf } from "../../model/trace.ts";
import { distinct } from "../../weaknesses/grammar/text.ts";
import type { OraclePlan, Target } from "../plan.ts";
import { worked } from "../preserve/answers.ts";
import type { Tried } from "../search/explorer.ts";
import { Harness } from "./harness.ts";
import { Harnesses } from "./harnesses.ts";

type Edits = Record<"base" | "head", Map<string, string>>;

/** How many files that lead to a line, nearest first, have their frameworks installed and their helpers instrumented. */
const NEAREST_FILES = 5;
/** Instrumenting more than this would take longer than the search. */
const HELPER_CHARACTERS = 400_000;
/** The lines around an alert's that its statement is likely to span. */
const STATEMENT_LINES = 4;
const EXAMPLE = /[._-](example|sample|dist|template|default)(?=\.\w+$|$)/;

/** What one language's modules need to run alone, for the lines of one trial. */
export class Unit {
  /** The packages to install. A search may add to them. */
  readonly wanted = new Set<string>();
  readonly #plan: OraclePlan;
  readonly #targets: Target[];
  readonly #support: UnitSupport;
  readonly #tests: [file: string, text: string][];
  #broughtIn: string[] = [];
  /** The packages that the lines of the fix name. */
  #ofFix: string[] = [];
  #edits: Promise<Edits> | undefined;

  /** `tests` are the test files that are to run too. */
  constructor(plan: OraclePlan, targets: Target[], support: UnitSupport, tests: string[]) {
    this.#tests = [...plan.project.tests].filter(([file]) => tests.includes(file));
    this.#plan = plan;
    this.#targets = targets;
    this.#support = support;
  }

  /** Chooses what must not have a stand-in: the framework, and each package that the sink or the fix's lines use. */
  async choosePackages(): Promise<void> {
    const { fix, project } = this.#plan;
    const frameworks = { ...this.#support.frameworks, ...this.#support.hosts?.(this.#showsComponents) };
    const used = (imports: Import[], code: string): string[] => {
      const words = new Set(code.match(/[\w$]+/g));
      return imports.filter(({ names }) => names.some((name) => words.has(name))).map(({ from }) => from);
    };
    for (const { flow, place, scene } of this.#targets) {
      const imports = flow.files
        .slice(0, NEAREST_FILES)
        .map((file) => this.#support.importsIn(file, project.sources.get(file) ?? ""));
      const statement = scene.code
        .split("\n")
        .slice(place.line - 1, place.line + STATEMENT_LINES)
        .join("\n");
      const hosts = imports
        .flat()
        .flatMap(({ from }) => (Object.hasOwn(frameworks, from) ? [from, ...(frameworks[from] ?? [])] : []));
      this.want([...hosts, ...used(imports[0] ?? [], statement)]);
    }
    for (const [file, text] of this.#tests) this.want(this.#support.testPackages?.(file, text) ?? []);
    for (const { basePath, headPath, hunks } of codeChanges(fix, this.#targets)) {
      const [before, after] = await Promise.all([
        this.#importsOf(fix.base, basePath),
        this.#importsOf(fix.head, headPath),
      ]);
      const added = after.map(({ from }) => from).filter((from) => !before.some((other) => other.from === from));
      this.#broughtIn.push(...added);
      this.#ofFix.push(...added, ...used(after, withoutImports(hunks.flatMap((hunk) => hunk.added))));
      this.want([...this.#ofFix, ...used(before, withoutImports(hunks.flatMap((hunk) => hunk.removed)))]);
    }
  }

  get #showsComponents(): boolean {
    return this.#targets.some(({ inPage, probing }) => inPage && (probing.inPage || probing.throughBrowser));
  }

  get wellKnown(): string[] {
    const { frameworks, wellKnown, guards = [] } = this.#support;
    return [
      ...Object.entries(frameworks).flat(2),
      ...wellKnown,
      ...guards.filter((name) => !this.#broughtIn.includes(name)),
    ];
  }

  async environment(program: Program): Promise<Record<string, string>> {
    const members = (await this.#support.members?.(this.#plan.fix.base)) ?? {};
    return callerSettings(program, {
      real: this.#broughtIn,
      drivers: this.#support.drivers,
      members,
      showsComponents: this.#showsComponents,
    });
  }

  /** Gives both revisions the settings files of which the repository has only examples. */
  async supplySettings(harnesses: Harnesses): Promise<void> {
    const { fix, project } = this.#plan;
    const examples = project.files.filter((file) => EXAMPLE.test(file) && !isTestFile(file));
    for (const file of examples.filter((example) => !project.files.includes(example.replace(EXAMPLE, "")))) {
      const text = await fix.base.read(file).catch(() => undefined);
      for (const harness of text === undefined ? [] : harnesses.both)
        harness.prepare({
          op: "write",
          path: path.join(harness.config.root, file.replace(EXAMPLE, "")),
          text: text ?? "",
        });
    }
  }

  edits(): Promise<Edits> {
    return (this.#edits ??= this.#makeEdits());
  }

  /** The packages whose stand-ins may keep these inputs, the best for each line, from getting there and working. */
  inTheWay({ standIns }: Harness, best: (Tried | undefined)[]): string[] {
    const { blocks } = this.#plan.instrumenter;
    const works = ({ trace }: Tried): boolean =>
      worked(trace) &&
      (this.#targets.some(({ probing }) => probing.breakers) ||
        !eventsOf(trace, "block").some(({ id }) => blocks[id]?.catches));
    const lackedBy = ({ trace }: Tried): string[] => [
      ...standIns.usedBy(trace),
      ...[trace.output, ...trace.replies.map(({ text }) => text)].flatMap(
        (said) => this.#support.missingPackage?.(said) ?? [],
      ),
    ];
    return best.flatMap((tried) => {
      if (tried && works(tried)) return [];
      const own = tried ? lackedBy(tried) : [];
      // One that fails for a reason of its own may only be the best because a stand-in stopped the others.
      return own.length > 0 ? own : [...standIns.used];
    });
  }

  /**
   * The packages whose stand-ins may have decided the result: those that the fix hands the input to, and those that
   * base does, where a probe got through on the fix or none did on base.
   */
  standingIn({ base, head }: Harnesses, seen: OracleObservation[]): { forFix: string[]; others: string[] } {
    const isSettled = seen.every(
      ({ baseline_exposed, open, lost }) => baseline_exposed && open.length + lost.length === 0,
    );
    const isOpen = seen.some(({ open }) => open.length > 0);
    const isSlotless = this.#targets.some(({ probing }) => probing.slotless);
    // A field that the fix adds is set by code that did not run here.
    const unset = seen.some(({ open, lost }) => open.length + lost.length > 0) ? [...head.standIns.fields] : [];
    const forFix = [
      ...unset.filter(
        (name) =>
          !base.standIns.fields.has(name) &&
          !this.#targets.some(({ scene }) => scene.code.includes(name.replace(/.*\./, "."))),
      ),
      ...[...head.standIns.fed].filter((name) => !base.standIns.fed.has(name)),
      // A guard that is only a stand-in stops nothing, whatever it is handed.
      ...this.#ofFix.filter((name) => isOpen && head.standIns.imported.has(name)),
    ];
    return {
      forFix: distinct(forFix).filter((name) => !this.#isDriver(name)),
      others: isSettled ? [] : [...base.standIns.fed, ...(isSlotless ? base.standIns.calledAfterLine : [])],
    };
  }

  /** Says whether any of them is new. */
  want(names: string[]): boolean {
    const known = this.wanted.size;
    for (const name of names) if (!this.#isDriver(name)) this.wanted.add(name);
    return this.wanted.size > known;
  }

  #isDriver(name: string): boolean {
    return this.#support.drivers.includes(name);
  }

  async #importsOf(snapshot: Snapshot, file: string | null): Promise<Import[]> {
    return file ? this.#support.importsIn(file, (await snapshot.read(file)) ?? "") : [];
  }

  async #makeEdits(): Promise<Edits> {
    const { fix, project, recording, instrumenter, headEdits } = this.#plan;
    const base = new Map(recording.edits);
    let room = HELPER_CHARACTERS;
    const helpers = this.#targets.flatMap(({ flow }) =>
      flow.files.slice(0, NEAREST_FILES).flatMap((file) => flow.importsOf(file)),
    );
    for (const file of distinct(helpers).filter((helper) => !base.has(helper))) {
      const size = project.sources.get(file)?.length ?? Infinity;
      if (size > room) continue;
      room -= size;
      for (const [edited, text] of await instrumenter.edits("base", file)) base.set(edited, text);
    }
    const shared = [...base].filter(([file]) => !fix.changes.some(({ basePath }) => basePath === file));
    // Both revisions run base's tests.
    const tests = this.#tests.map(
      ([file, text]) => [file, this.#support.instrumentTest?.(file, text) ?? text] as const,
    );
    return { base: new Map([...base, ...tests]), head: new Map([...shared, ...headEdits, ...tests]) };
  }
}

/** The variable that tells the caller about the repository. */
export function callerSettings({ directory }: Program, settings: Omit<UnitSettings, "root">): Record<string, string> {
  return { FIXTRIAL_UNIT: JSON.stringify({ root: path.relative(`/${directory}`, "/") || ".", ...settings }) };
}

function codeChanges({ changes }: Fix, targets: Target[]): Fix["changes"] {
  const language = targets[0]?.scene.language;
  return changes.filter(({ headPath }) => headPath && languageOf(headPath) === language && !isTestFile(headPath));
}

/** Imports that a fix only sorts or tidies say nothing of what it uses. */
function withoutImports(lines: string[]): string {
  return lines.filter((line) => !/^\s*(import|from) /.test(line)).join("\n");
}
