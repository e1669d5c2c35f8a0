import type { Fix } from "../../model/fix.ts";
import type { CodeChange } from "../code-changes.ts";
import type { AlertFlow } from "../flow/alert-flow.ts";
import { sinksOnHead } from "../flow/on-head.ts";
import { trace } from "../flow/trace.ts";
import { disclosureRemoval } from "./disclosure.ts";
import { weakChoiceRemoval } from "./weak-choice.ts";

/** How the sink was removed, if it was. Losing sight of the input does not count. */
export function sinkRemoval(fix: Fix, flow: AlertFlow, changes: CodeChange[]): string | undefined {
  return (
    patternRemoval(flow, changes) ??
    weakChoiceRemoval(flow, changes) ??
    disclosureRemoval(fix, flow, changes) ??
    operationRemoval(fix, flow, changes)
  );
}

function patternRemoval(flow: AlertFlow, changes: CodeChange[]): string | undefined {
  if (flow.weakness?.id !== "redos" || flow.sinks.some(({ operation }) => operation === "RegExp")) return undefined;
  const isRewritten = changes.some(({ removed }) => /[)\]\w.][*+]/.test(removed.join().replace(/\s[*+]+\s|\+\+/g, "")));
  return isRewritten ? "The regular expression is replaced." : undefined;
}

function operationRemoval(fix: Fix, flow: AlertFlow, changes: CodeChange[]): string | undefined {
  const [sink] = flow.sinks;
  if (!sink) return undefined;
  const remaining = sinksOnHead(fix, flow, changes);
  if (remaining.length === 0) {
    const name = /\w*$/.exec(sink.operation)?.[0] ?? "";
    const added = changes.flatMap((change) => change.added).join("\n");
    const isAliased = name !== "" && new RegExp(`[=(]\\s*([\\w.]+\\.)?${name}\\s*([;)]|\\.bind|$)`, "m").test(added);
    if (isAliased) return undefined;
    const isStillCalled = added.includes(`${sink.operation}(`);
    return isStillCalled ? `The fix uses the safe form of ${sink.operation}.` : `The fix replaces ${sink.operation}.`;
  }
  const traces = remaining.map((site) => trace(flow.head, site.source, site.values));
  const wasRequest = flow.inflows.some(({ from }) => from === "request");
  const stillArrives = traces.some(
    ({ inflows, complete }) => !complete || inflows.some(({ from }) => from === "request" || !wasRequest),
  );
  return flow.inflows.length > 0 && !stillArrives ? `The input no longer arrives at ${sink.operation}.` : undefined;
}
