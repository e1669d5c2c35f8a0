import { posix as path } from "node:path";
import { type Action, leftOutName } from "../../model/action.ts";
import { eventsOf, type Trace, succeeded } from "../../model/trace.ts";
import { stringsIn } from "../../weaknesses/grammar/text.ts";
import type { PlacedBlock } from "../harness/instrumenter.ts";
import type { OraclePlan, Target } from "../plan.ts";
import { programFails } from "./programs.ts";

/** An input that scores this much runs the line, succeeds, and lacks nothing on its way. */
export const COMPLETE = 2000;
/** One that scores more than this succeeds at the line, though with a caught error or a missing file. */
export const WORKING = 1500;
const AT_LINE = 1000;
const PER_FAULT = 10;
const MAX_OBSTACLES = 3;

export function reaches(trace: Trace, { id }: Target): boolean {
  return eventsOf(trace, "line").some((event) => event.id === id);
}

/** Measures how far an input gets on its way to one line. */
export class Progress {
  /** The blocks that hold the line, or a call that leads to it. */
  readonly way: Set<number>;
  readonly #target: Target;
  readonly #plan: OraclePlan;

  constructor(target: Target, plan: OraclePlan) {
    this.#target = target;
    this.#plan = plan;
    const anchors = [target.place, ...target.flow.calls];
    const onWay = plan.instrumenter.blocks.flatMap((block, id) =>
      block.revision === "base" &&
      anchors.some(({ file, line }) => file === block.file && block.line <= line && line <= block.lastLine)
        ? id
        : [],
    );
    this.way = new Set(onWay);
  }

  /** Higher is nearer to `COMPLETE`. */
  of(action: Action, trace: Trace): number {
    if (!reaches(trace, this.#target)) return this.blocksOnWay(trace).length;
    // A line that handles a failure has nothing to succeed at.
    if (this.#target.probing.breakers) return COMPLETE;
    return (succeeded(trace) ? COMPLETE : AT_LINE) - this.#faults(action, trace, false) * PER_FAULT;
  }

  /** The same for ordinary use of the code around a line that only a failure runs. */
  besideLine(action: Action, trace: Trace): number {
    const faults = this.#faults(action, trace, true);
    const isInside = this.#entersTryAround(trace);
    return !isInside ? this.blocksOnWay(trace).length : (succeeded(trace) ? COMPLETE : AT_LINE) - faults * PER_FAULT;
  }

  /** The last few functions that ran, other than those that lead to the line and those that the fix uses. */
  obstacles(trace: Trace): string[] {
    const { flow, scene } = this.#target;
    const used = new Set(scene.added.match(/[\w$]+/g));
    const names = eventsOf(trace, "block").flatMap(({ id }) => {
      const { name, file = "" } = this.#plan.instrumenter.blocks[id] ?? {};
      const isNeeded =
        !name || this.way.has(id) || used.has(name) || (flow.distances.has(name) && !name.startsWith("__"));
      return isNeeded ? [] : leftOutName(name, file);
    });
    return [...new Set([...names.slice(-MAX_OBSTACLES).reverse(), ...names.slice(0, MAX_OBSTACLES)])];
  }

  blocksOnWay(trace: Trace): number[] {
    return eventsOf(trace, "block").flatMap(({ id }) => (this.way.has(id) ? id : []));
  }

  /** Whether the innermost block that holds the line, outside any handler of errors, ran. */
  #entersTryAround(trace: Trace): boolean {
    const { blocks } = this.#plan.instrumenter;
    const { file, line } = this.#target.place;
    const around = [...this.way].filter(
      (id) => blocks[id]?.file === file && blocks[id].line <= line && line <= blocks[id].lastLine,
    );
    const handler = Math.min(...around.filter((id) => blocks[id]?.catches).map((id) => blocks[id]?.line ?? 0));
    const [innermost] = around
      .filter((id) => Number(blocks[id]?.line) < handler)
      .sort((a, b) => Number(blocks[b]?.line) - Number(blocks[a]?.line));
    const ran = this.blocksOnWay(trace);
    return innermost === undefined ? ran.length > 0 : ran.includes(innermost);
  }

  /** A reply can be a success and still be an error page: a caught error, a missing file or a failed program shows it. */
  #faults(action: Action, trace: Trace, countsOwnHandler: boolean): number {
    const { blocks } = this.#plan.instrumenter;
    const caught = eventsOf(trace, "block").filter(
      ({ id }) => blocks[id]?.catches && (countsOwnHandler || !this.way.has(id)),
    );
    return caught.length + Number(lacksFile(action, trace)) + Number(programFails(trace));
  }
}

/** Whether the input names a file, and none that the code looked for under that name is there. */
export function lacksFile(action: Action, trace: Trace): boolean {
  const names = stringsIn({ ...action, files: {} }).map((text) => path.basename(text));
  return names.some((name) => {
    const sought = eventsOf(trace, "file").filter((file) => path.basename(file.path).includes(name));
    return name.length > 3 && sought.length > 0 && sought.every(({ missing }) => missing);
  });
}

/** A reply can be a success and still tell of a failure at the line: a caught error, a missing file or a failed program. */
export function isErrorPage(action: Action, trace: Trace, target: Target, { instrumenter }: OraclePlan): boolean {
  const start = trace.events.findIndex((event) => event.type === "line" && event.id === target.id);
  const { file, line } = target.place;
  const own = instrumenter.blocks.find(
    (block) => block.revision === "base" && block.file === file && Number(block.catches) <= line && line < block.line,
  );
  const end = instrumenter.around("base", { file, line: Number(own?.catches) - 1 })[0]?.lastLine;
  // Where the line has a `try` of its own, one that follows is about another step.
  const isOfLaterStep = (block: PlacedBlock): boolean =>
    own !== undefined && block.file === file && Number(block.catches) > own.lastLine && block.line <= Number(end);
  const catches = trace.events.slice(Math.max(start, 0)).some((event) => {
    const block = event.type === "block" ? instrumenter.blocks[event.id] : undefined;
    return block?.catches !== undefined && !isOfLaterStep(block);
  });
  // Where the line is not about files, one that was missed is only a static folder that was looked in first.
  const isAboutFiles = target.probing.looksUp && target.probing.senses.includes("files");
  return catches || (isAboutFiles && lacksFile(action, trace)) || programFails(trace);
}
