import { type JobRun, requestsUnder, stepsUnder } from "./runs.ts";
import { type Grant, grantOf, linesOf } from "./scopes.ts";

/** The least grant that covers the known needs of these runs of one job. */
function leastGrant(runs: JobRun[]): Grant {
  const needs = runs
    .flatMap(stepsUnder)
    .flatMap((step) => step.needs)
    .flatMap((need) =>
      "anyOf" in need && (need.strength === "required" || need.strength === "likely") ? [need.anyOf] : [],
    )
    .sort((a, b) => a.length - b.length);
  let grant = grantOf(runs.flatMap(requestsUnder).flatMap(({ block }) => linesOf(block.grant)));
  for (const anyOf of needs) {
    if (!anyOf.some((permission) => grant.has(permission))) grant = grantOf([...grant, ...anyOf.slice(0, 1)]);
  }
  return grant;
}

/** The blocks that these jobs of one file should have, as YAML to paste. */
export function rightBlocks(file: string, runs: JobRun[]): string {
  const lines = [...new Set(runs.map(({ job }) => job.id))].flatMap((id) => {
    const ofJob = runs.filter(({ job }) => job.id === id);
    const permissions = linesOf(leastGrant(ofJob));
    const needs = ofJob.flatMap(stepsUnder).flatMap((step) => step.needs);
    const unknown = new Set(needs.flatMap((need) => ("unknown" in need ? [need.unknown] : [])));
    return [
      `  ${id}:`,
      `    permissions:${permissions.length > 0 ? "" : " {}"}`,
      ...permissions.map((permission) => `      ${permission}`),
      ...[...unknown].map((name) => `      # and whatever ${name} needs`),
    ];
  });
  return [`The least permissions for ${file}:`, "jobs:", ...lines].join("\n");
}
