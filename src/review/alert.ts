import type { Alert } from "../model/alert.ts";
import type { Fix } from "../model/fix.ts";
import { languageOf } from "../model/language.ts";
import type { AlertReview } from "../model/review.ts";
import { workflowPermissions } from "../weaknesses/workflow-permissions.ts";
import { weaknessOf } from "../weaknesses/catalogue.ts";
import { changedFilesOf } from "./changed-files.ts";
import { conventionAssertedBy } from "./conventions/asserted.ts";
import { flowOf } from "./flow/alert-flow.ts";
import { shapeOf, shapeWithoutSyntax } from "./shape.ts";
import { siblingsOf } from "./siblings.ts";
import { openJobsBeside } from "./workflows/open-jobs.ts";

/** What the fix does to one alert's flow, and where it leaves the same weakness open. */
export async function reviewAlert(fix: Fix, alert: Alert): Promise<AlertReview> {
  const files = await changedFilesOf(fix);
  if (!languageOf(alert.file)) {
    const siblings = weaknessOf(alert) === workflowPermissions ? await openJobsBeside(fix, alert) : [];
    return { ...shapeWithoutSyntax(files, alert), siblings };
  }
  const flow = await flowOf(fix, alert);
  const shape = shapeOf(fix, files, flow);
  const convention = shape.helper === null ? undefined : await conventionAssertedBy(fix, flow, shape.helper);
  return { ...shape, siblings: siblingsOf(fix, flow), ...(convention && { convention }) };
}
