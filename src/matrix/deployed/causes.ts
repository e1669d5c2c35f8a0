import type { Cell, Deployment } from "../../model/matrix.ts";
import { someOf } from "../../model/wording.ts";
import { isSameBuild } from "./builds.ts";

/** What the source did with the same policy. */
export interface SourceResults {
  baseRevision: string;
  base: Pick<Cell, "name" | "result">[];
  head: Pick<Cell, "name" | "result">[];
}

/** The cells that were sent to the deployment and ended otherwise than on head. */
export function differingCells({ cells }: Deployment, source: SourceResults["head"]): Cell[] {
  const results = new Map(source.map(({ name, result }) => [name, result]));
  return cells.filter(({ name, result }) => result !== "skipped" && result !== results.get(name));
}

/** Why the deployment differs from head, likeliest first. Each cause rests on something that was seen. */
export function likelyCauses(deployment: Deployment, source: SourceResults): string[] {
  const differing = differingCells(deployment, source.head);
  if (differing.length === 0) return [];
  const { builds, stale, expected_build, fixture, expected_fixture } = deployment.target;
  const cacheHeader = differing
    .filter(({ result }) => result === "open")
    .flatMap(({ exchange }) => Object.entries(deployment.exchanges[exchange ?? -1]?.reply?.headers ?? {}))
    .find(([name, value]) => name === "age" || (/cache(-status)?$/.test(name) && /hit/i.test(value)));
  const some = (test: (cell: Cell) => boolean): boolean => differing.some(test);

  const causes = [
    builds.some((build) => isSameBuild(build, source.baseRevision))
      ? "The fix is not deployed: the target reports the base revision."
      : stale && `Another build is deployed: ${someOf(builds) || "none is reported"}, not ${expected_build}.`,
    builds.length > 1 && "A rollout is incomplete: several builds answer at this URL.",
    differingCells(deployment, source.base).length === 0 &&
      "The target answers every cell as base does: the fix is not deployed, or a setting turns it off.",
    cacheHeader && `A cache in front of the service answered (${cacheHeader.join(": ")}).`,
    differing.every(({ kind }) => kind === "sequence") &&
      "Only changes take effect late: the deployment caches decisions, or its replicas lag.",
    differing.every(({ kind }) => kind === "audit") && "Only the audit log differs: it is turned off or delayed there.",
    (fixture !== expected_fixture && expected_fixture !== null) ||
    some(({ result, status, observed }) => result === "lost" && (status === 404 || observed.endsWith("wrong content")))
      ? "The target's data is not the fixture that the policy describes."
      : false,
    some(({ result, status }) => result === "unproven" || status === 401) &&
      "The actors' credentials are not valid there, or the target did not answer.",
  ].filter((cause) => typeof cause === "string");
  return causes.length > 0
    ? causes
    : ["The deployment's configuration differs: a feature flag, role data, or a gateway that changes requests."];
}
