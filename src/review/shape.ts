import type { Alert } from "../model/alert.ts";
import type { Fix } from "../model/fix.ts";
import type { AlertReview } from "../model/review.ts";
import type { ChangedFile } from "./changed-files.ts";
import { codeChangesOf, isProductCode } from "./code-changes.ts";
import type { AlertFlow } from "./flow/alert-flow.ts";
import { helperOf } from "./flow/on-head.ts";
import { changesInside, changesOn, isBehindRoute } from "./flow/touched.ts";
import { isCosmetic } from "./rules/cosmetic-change.ts";
import { isScannerConfig } from "./rules/scanner-config.ts";
import { isWorkflow } from "../model/paths.ts";
import { isTemplate } from "./file-kinds.ts";
import { changedSettingsOf } from "./settings-lines.ts";
import { sinkRemoval } from "./shapes/sink-removal.ts";
import { constraintOn } from "./shapes/source-constraint.ts";
import { addedSuppressions } from "./suppressions.ts";

type Shape = Omit<AlertReview, "siblings" | "convention">;

/** What the diff does to an alert's flow. */
export function shapeOf(fix: Fix, files: ChangedFile[], flow: AlertFlow): Shape {
  const { alert } = flow;
  const code = files.filter((file) => (isProductCode(file) || flow.files.has(file.path)) && !isCosmetic(file));
  const changes = changesOn(
    flow,
    code.flatMap(codeChangesOf).filter((change) => !isBehindRoute(flow, change)),
  );
  const [first] = changesInside(flow, changes).concat(changes);
  if (!first) return shapeWithoutCode(files, alert, flow.files);

  const constraint = constraintOn(flow, changes);
  // After a lookup the input itself no longer arrives, but it still chooses what does.
  const removal = constraint === "lookup" ? undefined : sinkRemoval(fix, flow, changes);
  const called = helperOf(fix, flow, changes);
  const helper = called?.name ?? null;
  if (removal) return { shape: "sink_removed", shape_reason: removal, helper };
  const where = `${first.file.path}:${first.headStart}`;
  if (constraint) {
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
