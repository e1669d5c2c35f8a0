import type { Alert } from "../model/alert.ts";
import type { Fix } from "../model/fix.ts";
import type { AlertReview } from "../model/review.ts";
import { changedFilesOf } from "./changed-files.ts";

export async function reviewAlert(fix: Fix, alert: Alert): Promise<AlertReview> {
  const onFlow = new Set([alert, ...alert.flow].map((place) => place.file));
  const touched = (await changedFilesOf(fix)).find((file) => file.basePath && onFlow.has(file.basePath));
  return touched
    ? { shape: "sanitizer_inserted", shape_reason: `The fix changes ${touched.path}.`, helper: null, siblings: [] }
    : { shape: "flow_untouched", shape_reason: "No file on the flow changes.", helper: null, siblings: [] };
}
