import type { Alert } from "../model/alert.ts";
import type { Answer, Objection } from "../model/attempt.ts";
import type { NewAlert, Rescan } from "../model/observations.ts";
import { at, counted, sentence, someOf } from "../model/wording.ts";
import { breakdown, doubt, failure } from "./objection.ts";

/** An alert that stays open is no objection by itself: scanners overlook sound guards, and the oracle decides. */
export function judgeRescan({ failure: crash, new_alerts }: Rescan): Objection[] {
  if (crash !== null) {
    return [
      breakdown(`The scanner gave no result: ${sentence(crash)}`, "Correct the scanner command in fixtrial.yml."),
    ];
  }
  return new_alerts.filter(({ blames_fix }) => blames_fix).map(objectionTo);
}

function objectionTo(alert: NewAlert): Objection {
  const reason = `The fix brings a new alert, ${alert.rule} at ${at(alert)}`;
  return alert.exposure
    ? failure(
        "semantic_incomplete",
        `${reason}, and an input exposes it.`,
        `Change the fix so that it stops: ${alert.exposure.input}`,
      )
    : doubt(`${reason}.`, "Fix the new alert, or have a maintainer dismiss it.");
}

export function scannerStatus(rescan: Rescan | null, alert: Alert): Rescan["alerts"][string] {
  if (!rescan) return { status: "unknown", detail: "No scan of the fix was given." };
  const seen = rescan.failure === null && Object.hasOwn(rescan.alerts, alert.id) ? rescan.alerts[alert.id] : undefined;
  return seen ?? { status: "unknown", detail: "The scanner gave no result." };
}

/** Does the scanner agree, without new alerts? */
export function scannerAnswer(rescan: Rescan | null, alert: Alert): Answer {
  const { status, detail } = scannerStatus(rescan, alert);
  const fresh = rescan?.new_alerts.map((found) => `${found.rule} at ${at(found)}`) ?? [];
  if (fresh.length > 0) {
    return {
      answer: "no",
      detail: `${sentence(detail)} It has ${counted(fresh.length, "new alert")}: ${someOf(fresh)}.`,
    };
  }
  return { answer: ({ closed: "yes", open: "no", unknown: "unknown" } as const)[status], detail: sentence(detail) };
}
