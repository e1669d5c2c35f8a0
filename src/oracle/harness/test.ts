// The `test` harness runs the project's own tests that reach the line, with one of their texts replaced.

import { eventsOf, type Trace, type SensorEvent } from "../../model/trace.ts";
import { importsOf } from "../../syntax/imports.ts";
import type { OraclePlan, Target } from "../plan.ts";

const MAX_FILES = 4;

/** The test files likeliest to reach a line: those that import its file, and name the functions that lead to it. */
export function testFilesFor({ flow, place }: Target, { project }: OraclePlan): string[] {
  // No other source leads to a script, so only a test that takes it up itself can.
  const isScript = flow.files.length === 1;
  const stems = flow.files.map((file) => file.replace(/(\/(index|__init__))?\.\w+$/, "").replace(/.*\//, ""));
  const scored = [...project.tests].flatMap(([file, text]) => {
    const words = new Set(`${file} ${text}`.match(/[\w$-]+/g));
    const named = [...flow.distances].reduce(
      (sum, [name, distance]) => sum + (words.has(name) ? 1 / (1 + distance) : 0),
      0,
    );
    const imported = stems.reduce((sum, stem, index) => sum + (words.has(stem) ? 1 / (1 + index) : 0), 0);
    if (isScript && named === 0 && !importsOf(file, text, project.files).includes(place.file)) return [];
    return { file, score: named + imported + Number(file.includes(stems[0] ?? place.file)) };
  });
  return scored
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_FILES)
    .map(({ file }) => file);
}

/** The requests that a test sent to the project. */
export function requestsOfTest(trace: Trace): Extract<SensorEvent, { type: "exchange" }>[] {
  return eventsOf(trace, "exchange").filter(({ headers }) => !("x-fixtrial-call" in headers));
}

/** Where a test sends requests, their replies are its answer. */
export function withRepliesOfTest<Result extends Trace>(trace: Result): Result {
  const replies = requestsOfTest(trace).flatMap(({ reply }) => (reply.status > 0 ? reply : []));
  return replies.length > 0 ? { ...trace, replies } : trace;
}
