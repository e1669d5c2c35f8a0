// A reporter for node:test that writes one JSON line a case.
import type { TestEvent } from "node:test/reporters";

type Failure = Error & { failureType?: string; cause?: Partial<Error> };

export = async function* report(events: AsyncIterable<TestEvent>): AsyncGenerator<string> {
  const titles: string[] = [];
  let finishedDepth = -1;
  for await (const { type, data } of events) {
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if (type !== "test:pass" && type !== "test:fail") continue;

    // A group ends straight after its members, and is a case only when it failed by itself, as in a hook.
    const isGroup = data.details?.type === "suite" || finishedDepth > data.nesting;
    const error: Failure | undefined = type === "test:fail" ? data.details?.error : undefined;
    finishedDepth = data.nesting;
    if (isGroup && (type === "test:pass" || error?.failureType === "subtestsFailed")) continue;
    const status = data.skip || data.todo ? "skipped" : type === "test:pass" ? "passed" : "failed";
    const name = [...titles.slice(0, data.nesting), data.name].join(" > ");
    const message = status === "failed" ? String(error?.cause?.message ?? error?.message ?? "") : "";
    yield `${JSON.stringify({ name, file: data.file ?? null, status, message })}\n`;
  }
};
