import type { Objection } from "../model/attempt.ts";
import { causeIn } from "../model/causes.ts";
import { type Checks, notesOf, type Step, succeeded } from "../model/checks.ts";
import { counted, sentence } from "../model/wording.ts";
import { breakdown, doubt, failure, type Ruling } from "./objection.ts";

export const BUILD_STEPS = ["install", "build", "load"] as const;
type StepName = (typeof BUILD_STEPS)[number];

/** Whether head installs, builds and loads. Only the first step that goes wrong is held against it. */
export function judgeBuild(checks: Checks): Ruling {
  const { base, head, new_type_errors: errors = [] } = checks;
  for (const name of BUILD_STEPS) {
    const objection = judgeStep(name, base[name], head[name], checks);
    if (objection) return { passed: objection.demonstrated ? false : null, objections: [objection] };
  }
  const reason = `The fix adds ${counted(errors.length, "type error")}: ${sentence(errors[0] ?? "")}`;
  return { passed: true, objections: errors.length > 0 ? [doubt(reason, "Correct the fix's types.")] : [] };
}

/** Names what a command's output says is missing. A note on the same thing knows why, and so gives the better remedy. */
export function explained(trouble: string, output: string, checks: Checks, otherwise: string): Objection {
  const { what, subject, remedy = otherwise } = causeIn(output);
  const names = subject?.toLowerCase().split(/\/|\.(?=\w)/) ?? [];
  const note = notesOf(checks).find((text) => {
    const about = /^\S+(?= (was|is) )/.exec(text)?.[0].toLowerCase();
    return about?.split("/").every((name) => names.includes(name));
  });
  return breakdown(`${trouble} ${sentence(what)}`, note ?? remedy);
}

function judgeStep(name: StepName, base: Step | null, head: Step | null, checks: Checks): Objection | undefined {
  const missing = [base, head].find((step) => step?.status === "unavailable");
  const ownCommand = `set commands.${name === "load" ? "install" : name} in fixtrial.yml on the base branch`;
  if (missing) {
    const trouble = `This machine cannot ${name} the project${commandOf(missing)}.`;
    // Without a command nothing ran, and the detail is Fixtrial's own advice.
    return missing.command
      ? explained(trouble, missing.detail, checks, `Mend that on this machine, or ${ownCommand}.`)
      : breakdown(trouble, missing.detail || "Install the project's toolchain.");
  }
  // A file that did not load before the fix and does now takes nothing from the evidence.
  if (name === "load" && succeeded(head)) return undefined;
  if (!succeeded(base)) {
    return explained(
      `The base revision does not ${name}${commandOf(base)}, so there is nothing to compare the fix with.`,
      base?.detail ?? "",
      checks,
      `Mend that on the base branch, or ${ownCommand}.`,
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
