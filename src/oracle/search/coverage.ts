// What the search ran and what it left out. The judge decides which of that stands in the way of acceptance.
import type { Place } from "../../model/alert.ts";
import type { FileChange } from "../../model/fix.ts";
import { type LeftOut, type Lines, OracleCoverage } from "../../model/oracle.ts";
import { eventsOf, type Trace } from "../../model/trace.ts";
import { holdsLine } from "../../syntax/insertions.ts";
import { kindOf, lineOf, type SyntaxNode } from "../../syntax/parse.ts";
import { calledFor, feeding, onlyRefuses } from "../../syntax/variables.ts";
import { distinct } from "../../weaknesses/grammar/text.ts";
import { encloses } from "../discover/flow.ts";
import type { PlacedBlock } from "../harness/instrumenter.ts";
import { Harnesses } from "../harness/harnesses.ts";
import { keyOf } from "../inputs/keys.ts";
import type { OraclePlan, Target } from "../plan.ts";
import type { Arrival } from "./arrival.ts";

const NO_CODE = /^\W*$|^\s*(\/\/|\/?\*|#)/;

/** Reading a block's syntax costs more than running it, and is asked for after every input. */
const refusals = new WeakMap<PlacedBlock, boolean>();

/** The blocks of both revisions that matter to one line. */
export class Coverage {
  /** Head's blocks that hold a line of the fix. */
  readonly changed: PlacedBlock[];
  readonly #plan: OraclePlan;
  readonly #target: Target;
  readonly #harnesses: Harnesses;
  /** Base's blocks in which a value that gets to the line is made. */
  readonly feeding: PlacedBlock[];
  /** The blocks that head ran for this line's inputs. */
  readonly #entered = new Set<number>();
  readonly #cuts: LeftOut[] = [];

  constructor(target: Target, plan: OraclePlan, harnesses: Harnesses) {
    this.#plan = plan;
    this.#target = target;
    this.#harnesses = harnesses;
    const { instrumenter, fix } = plan;
    const innermost = (revision: "base" | "head", places: Place[]): PlacedBlock[] => [
      ...new Set(places.flatMap((place) => instrumenter.around(revision, place).slice(0, 1))),
    ];
    const added = fix.changes.flatMap(addedLines);
    const opened = instrumenter.blocks.filter(
      (block) =>
        block.revision === "head" && added.some(({ file, line }) => file === block.file && line === block.line),
    );
    this.changed = [...new Set([...innermost("head", added), ...opened])];
    const { file, line } = target.place;
    const sink = statementAt(line, instrumenter.around("base", target.place));
    const sources = sink ? feeding(sink) : [];
    const choices = instrumenter.blocks.filter(
      (block) => block.revision === "base" && block.file === file && sources.some((node) => holds(node, block)),
    );
    const assigning = innermost(
      "base",
      sources.map((node) => ({ file, line: lineOf(node) })),
    );
    this.feeding = [
      ...new Set([...assigning, ...choices, ...this.#resultsOfHelpers(sink ? calledFor(sink) : [])]),
    ].filter((block) => !isRefusal(block));
  }

  /** Where the fix is in a function that makes a value for the line, each way out of it is a branch that feeds the line. */
  #resultsOfHelpers(called: string[]): PlacedBlock[] {
    const { flow } = this.#target;
    const helpers = flow.functions.filter(
      ({ name }) => flow.changed.has(name) && !flow.distances.has(name) && called.includes(name),
    );
    return this.#plan.instrumenter.blocks.filter(
      (block) =>
        block.revision === "base" &&
        helpers.some((info) => encloses(info, block)) &&
        block.statements?.some((statement) => kindOf(statement) === "return_statement"),
    );
  }

  /** Head answered an input that gets to the line on base. */
  noteHead(trace: Trace): void {
    for (const { id } of eventsOf(trace, "block")) this.#entered.add(id);
  }

  /** The first `most` items. The others are noted as left out. */
  atMost<Item>(items: Item[], most: number, kind: LeftOut["kind"], describe: (item: Item) => string): Item[] {
    for (const item of items.slice(most)) this.cut(kind, describe(item));
    return items.slice(0, most);
  }

  cut(kind: LeftOut["kind"], what: string): void {
    this.#cuts.push({ kind, what });
  }

  /** The blocks with a line of the fix that an input ran, in order. */
  changedIn(trace: Trace): PlacedBlock[] {
    return eventsOf(trace, "block").flatMap(({ id }) => this.changed.find((block) => block.id === id) ?? []);
  }

  /** The last block with a line of the fix that an input ran, which is the one that decided what became of it. */
  deciding(trace: Trace): Lines | undefined {
    const last = this.changedIn(trace).at(-1);
    return last && { file: last.file, first: last.line, last: last.lastLine };
  }

  /** Whether head reports its blocks at all. */
  get seesHead(): boolean {
    return this.#plan.instrumenter.blocks.some(
      ({ id, revision }) => revision === "head" && this.#harnesses.head.blocksRun.has(id),
    );
  }

  /** Whether a block that could decide the verdict has yet to run. */
  get wantsMore(): boolean {
    return this.#unrun().some(({ kind }) => kind === "branch" || kind === "changed_block");
  }

  /** For the record, once every input has run. */
  summary(approaches: Arrival[]): OracleCoverage {
    const { base, head } = this.#harnesses;
    const isWatched = !this.#target.probing.slotless && !base.config.unwatched?.includes(this.#target.id);
    const run = this.changed.filter(({ id }) => head.blocksRun.has(id)).length;
    return {
      entries: new Set(approaches.map(({ input }) => keyOf(input.action))).size,
      slots: { probed: approaches.length, seen: approaches.filter(({ seen }) => seen && isWatched).length },
      ...(this.seesHead && { changed_blocks: { found: this.changed.length, run } }),
      environment: this.#plan.deployment.deployed,
      left_out: distinct([...this.#unrun(), ...this.#unrunCallers(), ...this.#droppedUnrun(), ...this.#cuts]),
    };
  }

  #unrun(): LeftOut[] {
    const { base, head } = this.#harnesses;
    const kindOf = (block: PlacedBlock): LeftOut["kind"] => {
      const isOnFlow = this.#plan.instrumenter.around("head", block).some(({ id }) => this.#entered.has(id));
      return !isOnFlow ? "other_code" : isRefusal(block) ? "refusal" : "changed_block";
    };
    return [
      ...this.feeding.filter(({ id }) => !base.blocksRun.has(id)).map((block) => named("branch", block)),
      ...(this.seesHead ? this.changed : [])
        .filter(({ id }) => !head.blocksRun.has(id))
        .map((block) => named(kindOf(block), block)),
    ];
  }

  /** What the fix takes out of the line's function with nothing in its place, and no input showed the use of. */
  #droppedUnrun(): LeftOut[] {
    const { flow, place } = this.#target;
    const own = flow.functions.findLast((info) => encloses(info, place));
    const hunks = this.#plan.fix.changes.find(({ basePath }) => basePath === place.file)?.hunks ?? [];
    const written = new Set(this.#target.scene.added.match(/[\w$]+/g));
    const isDropped = ({ line, lastLine, statements = [] }: PlacedBlock): boolean =>
      hunks.some(({ baseStart, removed }) => baseStart <= line && lastLine < baseStart + removed.length) &&
      statements.some((statement) =>
        statement
          .text()
          .match(/[\w$]+/g)
          ?.some((word) => !written.has(word)),
      );
    return this.#plan.instrumenter.blocks
      .filter((block) => block.revision === "base" && own && encloses(own, block) && isDropped(block))
      .filter((block) => !this.#harnesses.base.blocksRun.has(block.id) && !isRefusal(block))
      .map((block) => named("branch", block));
  }

  /** A fix in some callers of the line's function says nothing of the others. */
  #unrunCallers(): LeftOut[] {
    const { flow, place } = this.#target;
    const { instrumenter, fix } = this.#plan;
    const own = flow.functions.findLast((info) => encloses(info, place));
    const edits = fix.changes.flatMap(({ basePath, hunks }) =>
      hunks.map(({ baseStart }) => ({ file: basePath ?? "", line: baseStart })),
    );
    if (!own || edits.some((edit) => encloses(own, edit))) return [];
    const call = new RegExp(`\\b${own.name.replace(/\W/g, "")}\\(`);
    const callers = flow.calls
      .filter(({ text }) => call.test(text))
      .flatMap((site) => instrumenter.around("base", site).slice(0, 1));
    const isFixed = (block: PlacedBlock): boolean =>
      instrumenter.around("base", block).some((outer) => edits.some((edit) => isAround(outer, edit)));
    return (callers.some(isFixed) ? callers : [])
      .filter((block) => !this.#harnesses.base.blocksRun.has(block.id) && !isRefusal(block))
      .map((block) => named("entry", block));
  }
}

function addedLines({ headPath, hunks }: FileChange): Place[] {
  return hunks.flatMap(({ headStart, added }) =>
    added.flatMap((text, index) =>
      headPath && !NO_CODE.test(text) ? { file: headPath, line: headStart + index } : [],
    ),
  );
}

function isAround(block: PlacedBlock, { file, line }: Place): boolean {
  return block.file === file && block.line <= line && line <= block.lastLine;
}

function holds(node: SyntaxNode, { statements: [first] = [] }: PlacedBlock): boolean {
  const [outer, inner] = [node.range(), first?.range()];
  return inner !== undefined && outer.start.index < inner.start.index && inner.end.index <= outer.end.index;
}

/** The innermost block may be only a piece of the line, such as one side of `? :`, and the line's values lie around it. */
function statementAt(line: number, around: PlacedBlock[]): SyntaxNode | undefined {
  const holders = around.map(({ statements }) => statements?.find((statement) => holdsLine(statement, line)));
  return holders[0] && (holders.findLast((holder) => holder && lineOf(holder) === line) ?? holders[0]);
}

/** What handles an error runs only when something fails, which is for the weakness's own probes to bring about. */
function isRefusal(block: PlacedBlock): boolean {
  if (!refusals.has(block)) refusals.set(block, Boolean(block.catches) || onlyRefuses(block.statements ?? []));
  return refusals.get(block) === true;
}

const NAMES = { base: "on base", head: "in the fix" };

function named(kind: LeftOut["kind"], { file, line, lastLine, revision }: PlacedBlock): LeftOut {
  const lines = line === lastLine ? `${line}` : `${line}-${lastLine}`;
  return { kind, what: `${file}:${lines} ${NAMES[revision]}`, lines: { revision, file, first: line, last: lastLine } };
}
