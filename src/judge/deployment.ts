import { differingCells } from "../matrix/deployed/causes.ts";
import type { Answer, Objection } from "../model/attempt.ts";
import type { DeploymentObservation } from "../model/matrix.ts";
import { counted, someOf } from "../model/wording.ts";
import { doubt, failure } from "./objection.ts";

/** The source's own result stands whatever is found here, so a difference asks for review and does not reject. */
export function judgeDeployment(deployment: DeploymentObservation | undefined): {
  answer: Answer;
  objections: Objection[];
} {
  const ruling = (
    answer: Answer["answer"],
    detail: string,
    ...objections: Objection[]
  ): ReturnType<typeof judgeDeployment> => ({
    answer: { answer, detail },
    objections,
  });
  if (!deployment) return ruling("unknown", "No deployed build was checked.");
  const { target, cells, source, likely_causes, passed } = deployment;
  const { url, builds } = target;
  if (target.stale) {
    const detail = `${url} reports ${builds.length > 0 ? `the build ${someOf(builds)}` : "no build"}, and ${target.expected_build} was expected.`;
    return ruling("unknown", detail, failure("stale_base", detail, "Deploy the expected build, and verify again."));
  }

  const differing = differingCells(deployment, source);
  const [first] = differing;
  if (first) {
    const inSource = source.find(({ name }) => name === first.name)?.observed;
    const detail =
      `${url} differs from the source in ${counted(differing.length, "cell")}. ` +
      `${first.name} gives ${first.observed} there, and ${inSource} in the sandbox. Likely: ${likely_causes.join(" ")}`;
    return ruling("no", detail, doubt(detail, "Find out why the deployment differs, and verify again."));
  }
  if (builds.length > 1) {
    const detail = `Several builds answer at ${url}: ${someOf(builds)}.`;
    return ruling("unknown", detail, doubt(detail, "Verify again when the rollout is complete."));
  }
  const unsettled = cells.filter(({ result }) => result === "skipped" || result === "unproven").length;
  if (unsettled > 0) {
    return ruling("unknown", `${url} passes ${counted(passed, "cell")}, and ${unsettled} were not sent or not proven.`);
  }
  const build = builds[0] === undefined ? "" : ` (build ${builds[0]})`;
  return ruling(
    "yes",
    `${url}${build} answers all ${counted(cells.length, "cell")} of the access policy as the source does.`,
  );
}
