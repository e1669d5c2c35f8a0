import type { Answer, Attempt } from "../model/attempt.ts";
import type { AlertObservations, Observations } from "../model/observations.ts";
import type { OracleObservation } from "../model/oracle.ts";
import { counted, sentence } from "../model/wording.ts";
import { judgeCoverage } from "./coverage.ts";
import { judgeDeployment } from "./deployment.ts";
import { isChangedBehaviour } from "./oracle.ts";
import { scannerAnswer } from "./rescan.ts";

const NO_ORACLE: Answer = { answer: "unknown", detail: "The oracle did not run." };

/** The four questions, each answered from its own evidence. */
export function answerQuestions(
  { rescan, deployment }: Observations,
  { alert, oracle }: AlertObservations,
): Attempt["answers"] {
  return {
    attack_stops: oracle ? attackStops(oracle) : NO_ORACLE,
    legitimate_use_survives: oracle ? legitimateUseSurvives(oracle) : NO_ORACLE,
    scanner_agrees: scannerAnswer(rescan, alert),
    deployment_agrees: judgeDeployment(deployment).answer,
  };
}

function attackStops(oracle: OracleObservation): Answer {
  const {
    method,
    open: [open],
    baseline_exposed,
    gaps,
    variants,
    load_failure,
    coverage,
  } = oracle;
  if (open) return { answer: "no", detail: `Still open: ${open.input}` };
  if (load_failure !== null) return { answer: "unknown", detail: "The fix does not load." };
  const gap = gaps.find(({ kind }) => kind !== "nothing_kept" && kind !== "behaviour_changed");
  if (gap) return { answer: "unknown", detail: sentence(gap.reason) };
  if (!baseline_exposed) return { answer: "unknown", detail: "The weakness was not shown on base." };
  const [untried] = judgeCoverage(oracle);
  if (untried) return { answer: "unknown", detail: untried.reason };
  const settings = Object.entries(coverage?.environment ?? {}).map((pair) => pair.join("="));
  const under = settings.length > 0 ? `, under ${settings.join(" ")}` : "";
  const detail =
    method === "permissions"
      ? "The token had more than it needs on base, and no longer has."
      : method === "matrix"
        ? "Base breaks the access policy, and the fix gives away nothing that it denies."
        : `The weakness was exposed on base, and the fix blocks ${variants.blocked} of ${counted(variants.tried, "variant")}${under}.`;
  return { answer: "yes", detail };
}

function legitimateUseSurvives({ method, lost: [lost], legitimate, gaps }: OracleObservation): Answer {
  if (lost) return { answer: "no", detail: `No longer works: ${lost.input}` };
  const changed = gaps.find(isChangedBehaviour);
  if (changed) return { answer: "unknown", detail: sentence(changed.reason) };
  if (legitimate.kept <= 0) return { answer: "unknown", detail: "No ordinary use succeeded on both revisions." };
  const gap = gaps.find(({ kind }) => kind === "doubtful" || kind === "nothing_kept");
  if (gap) return { answer: "unknown", detail: sentence(gap.reason) };
  const detail =
    method === "permissions"
      ? "Every step keeps the scopes that it needs."
      : `It keeps ${legitimate.kept} of ${counted(legitimate.tried, "legitimate input")}.`;
  return { answer: "yes", detail };
}
