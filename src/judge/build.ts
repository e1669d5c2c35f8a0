import type { Objection } from "../model/attempt.ts";
import { type Checks, type Step, succeeded } from "../model/checks.ts";
import { breakdown, doubt, failure, type Ruling } from "./objection.ts";

export const BUILD_STEPS = ["install", "build", "load"] as const;
type StepName = (typeof BUILD_STEPS)[number];

/** Whether head installs, builds and loads. Only the first step that goes wrong is held against it. */
export function judgeBuild({ base, head }: Checks): Ruling {
  for (const name of BUILD_STEPS) {
    const objection = judgeStep(name, base[name], head[name]);
    if (objection) return { passed: objection.demonstrated ? false : null, objections: [objection] };
  }
  return { passed: true, objections: [] };
}

function judgeStep(name: StepName, base: Step | null, head: Step | null): Objection | undefined {
  const missing = [base, head].find((step) => step?.status === "unavailable");
  if (missing) {
    return breakdown(`This machine cannot ${name} the project.`, missing.detail || "Install the project's toolchain.");
  }
  // A file that did not load before the fix and does now takes nothing from the evidence.
  if (name === "load" && succeeded(head)) return undefined;
  if (!succeeded(base)) {
    return breakdown(
      `The base revision does not ${name}${commandOf(base)}, so there is nothing to compare the fix with.`,
      `Make base ${name} from a clean checkout, or give the right command in fixtrial.yml.`,
    );
  }
  if (head?.status === "failed") {
    return failure(
      "build_failure",
      `The fix does not ${name}${commandOf(head)}, and base does.`,
      `Correct the fix so that it ${name}s.`,
    );
  }
  if (!succeeded(head)) {
    return breakdown(
      `The fix's ${name} step did not finish${commandOf(head)}.`,
      "Run the trial again. If it stalls again, look for a hang that the fix brought in.",
    );
  }
  if (name === "build" && base?.status === "passed" && head?.status === "absent") {
    return doubt("The fix removes the project's build step.", "Restore the step, or confirm that none is needed.");
  }
  return undefined;
}

export function commandOf(step: Step | null | undefined): string {
  return step?.command ? ` (${step.command})` : "";
}
