import type { Alert } from "../model/alert.ts";
import type { Fix } from "../model/fix.ts";
import type { AlertReview } from "../model/review.ts";
import type { ChangedFile } from "./changed-files.ts";
import { type CodeChange, codeChangesOf, isProductCode } from "./code-changes.ts";
import { type AlertFlow, routinesAt } from "./flow/alert-flow.ts";
import { helperOf, sinksOnHead } from "./flow/on-head.ts";
import { changesInside, changesOn, isWithin } from "./flow/touched.ts";
import { trace } from "./flow/trace.ts";
import { isCosmetic } from "./rules/cosmetic-change.ts";
import { isScannerConfig } from "./rules/scanner-config.ts";
import { isTemplate, isWorkflow } from "./file-kinds.ts";
import { changedSettingsOf } from "./settings-lines.ts";
import { addedSuppressions } from "./suppressions.ts";

type Shape = Omit<AlertReview, "siblings" | "convention">;

const REFUSES = /\b(return|throw|raise|abort|assert)\b/;
const SCHEMA =
  /\b(pattern|regex|enum|format)["']?\s*[:=(]|\b(z|Joi|yup)\.|Literal\[|@Pattern|@(Is(In|Enum|Int|UUID|Alpha\w*)|Matches)\(|\bParse(Enum|Int|UUID)Pipe\b|\.(isIn|matches|isInt|isAlphanumeric|isUUID)\(|:\s*(int|UUID)\b|<(int|uuid):/;
/** A test that the input must pass, as opposed to a search for something bad in it. */
const MUST_FIT =
  /(!|\bnot\s+)\s*\(?(\/.*\/\w*|[\w.]+(\([^()]*\))?|\[.*\]|await .*\))\.?(test|fullmatch|matches|matcher|MatchString|includes|has|hasOwn|contains|startsWith|is[A-Za-z_]+)\(|\bnot in\b|\btypeof\b.*!==?|\bassert\(|\.some\(is[A-Z]|(!|\bnot\s+)(is|valid)\w*\(/;
/** Checks on where a path or URL ends up come after the value has been put to use. */
const CONTAINMENT =
  /\b(resolve|realpath|normalize|normpath|relative|commonpath|getCanonical\w+|origin|hostname|netloc)\b/;

/** What the diff does to an alert's flow. */
export function shapeOf(fix: Fix, files: ChangedFile[], flow: AlertFlow): Shape {
  const { alert } = flow;
  const code = files.filter((file) => (isProductCode(file) || flow.files.has(file.path)) && !isCosmetic(file));
  const changes = changesOn(flow, code.flatMap(codeChangesOf));
  const [first] = changesInside(flow, changes).concat(changes);
  if (!first) return shapeWithoutCode(files, alert, flow.files);

  const removal = sinkRemoval(fix, flow, changes);
  const called = helperOf(fix, flow, changes);
  const helper = called?.name ?? null;
  if (removal) return { shape: "sink_removed", shape_reason: removal, helper };
  const where = `${first.file.path}:${first.headStart}`;
  if (constrainsSource(flow, changes)) {
    return {
      shape: "source_constrained",
      shape_reason: `Input is refused where it enters (${where}) unless it fits.`,
      helper,
    };
  }
  const how = called
    ? `passes through ${helper} at ${called.file}:${called.line}`
    : `is transformed or checked at ${where}`;
  return {
    shape: "sanitizer_inserted",
    shape_reason: `The value ${how}.`,
    helper,
  };
}

/** For a file that has no grammar here, all that can be told is whether it changes. */
export function shapeWithoutSyntax(files: ChangedFile[], alert: Alert): Shape {
  const onFlow = new Set([alert, ...alert.flow].map(({ file }) => file));
  const lines = files
    .filter(({ basePath }) => basePath && onFlow.has(basePath))
    .flatMap((file) => Object.values(changedSettingsOf(file)).flat());
  const [first] = lines;
  if (!first) return shapeWithoutCode(files, alert, onFlow);
  return isWorkflow(alert.file) && lines.some(({ path }) => path.includes("permissions"))
    ? { shape: "source_constrained", shape_reason: "The workflow now states its token's permissions.", helper: null }
    : {
        shape: "sanitizer_inserted",
        shape_reason: `${first.file} changes, in a language that is read only as text.`,
        helper: null,
      };
}

function shapeWithoutCode(files: ChangedFile[], alert: Alert, onFlow: Set<string>): Shape {
  const marker = addedSuppressions(files, [alert]).find(({ file }) => onFlow.has(file));
  const silencer = marker ? `"${marker.marker}"` : files.find(({ path }) => isScannerConfig(path))?.path;
  if (silencer)
    return { shape: "suppressed", shape_reason: `Only ${silencer} changes what the scanner reports.`, helper: null };
  // A template that the flow renders is on it, though it has no syntax tree.
  const template = files.find(({ path }) => isTemplate(path));
  return template
    ? { shape: "sanitizer_inserted", shape_reason: `The template ${template.path} changes.`, helper: null }
    : { shape: "flow_untouched", shape_reason: "No code that the input passes through changes.", helper: null };
}

/** How the sink was removed, if it was. Losing sight of the input does not count. */
function sinkRemoval(fix: Fix, flow: AlertFlow, changes: CodeChange[]): string | undefined {
  if (flow.weakness?.id === "redos" && flow.sinks.every(({ operation }) => operation !== "RegExp")) {
    const isRewritten = changes.some(({ removed }) =>
      /[)\]\w.][*+]/.test(removed.join().replace(/\s[*+]+\s|\+\+/g, "")),
    );
    if (isRewritten) return "The regular expression is replaced.";
  }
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

function constrainsSource(flow: AlertFlow, changes: CodeChange[]): boolean {
  const entries = flow.entries.flatMap((entry) => routinesAt(flow.base, entry));
  const further = flow.routines.filter(({ at }) => !entries.some((entry) => entry.at === at));
  const isFurtherAlong = (change: CodeChange): boolean =>
    further.some(({ source, at }) => source.file === change.file.basePath && isWithin(change, at));
  const added = changes.flatMap((change) => change.added).join("\n");
  if (
    entries.length === 0 ||
    changes.some(isFurtherAlong) ||
    CONTAINMENT.test(added) ||
    /\.replace(All)?\(/.test(added)
  )
    return false;
  return SCHEMA.test(added) || (MUST_FIT.test(added) && REFUSES.test(added));
}
