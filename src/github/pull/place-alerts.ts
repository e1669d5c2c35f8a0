import type { Repository } from "../../git/repository.ts";
import { resolveFix } from "../../git/resolve-fix.ts";
import { carryOver } from "../../intake/carry-over.ts";
import { scanOfGitHubAlerts } from "../../intake/github-alerts.ts";
import type { Scan, ScanResult } from "../../intake/scan.ts";
import { selectAlerts } from "../../intake/select-alerts.ts";
import type { Alert } from "../../model/alert.ts";
import { InputError } from "../../model/errors.ts";
import { groupBy } from "../../model/groups.ts";
import type { GitHub } from "../api/client.ts";
import { type LiveAlert, readAnalysisOf } from "../api/code-scanning.ts";
import { GitHubError } from "../api/errors.ts";
import type { Pull } from "../api/pulls.ts";
import type { Claim } from "./claimed-alerts.ts";
import { fetchCommits } from "./fetch-commits.ts";

export interface Placing {
  github: GitHub;
  clone: Repository;
  pull: Pull;
  progress?: (text: string) => void;
}

/** The claimed alerts with their flows, at the lines that their code has on the pull request's base. */
export async function placeAlerts({ numbers, alerts }: Claim, placing: Placing): Promise<Alert[]> {
  const { clone, pull } = placing;
  const analyses = groupBy(alerts, ({ tool, most_recent_instance: { commit_sha, category } }) =>
    [tool?.name, commit_sha, category].join("\0"),
  );
  const scan: Scan = { results: [], coverage: [] };
  for (const together of analyses.values()) {
    const claimed = together.find(({ number }) => numbers?.includes(number) ?? true);
    if (claimed) scan.results.push(...(await resultsOnBase(together, claimed, placing)));
  }
  const absent = numbers?.find((claimed) => !scan.results.some(({ number }) => number === claimed));
  if (absent !== undefined)
    throw new InputError(`The code that alert ${absent} flags is not in the pull request's base. Update the branch.`);

  const resolved = numbers ? undefined : await resolveFix(clone, { base: pull.base.sha, head: pull.head.sha });
  const changes = resolved?.kind === "ready" ? resolved.fix.changes : null;
  const names = numbers?.map(String);
  return (await selectAlerts({ base: clone.snapshot(pull.base.sha), changes, scan, names })).alerts;
}

async function resultsOnBase(together: LiveAlert[], claimed: LiveAlert, placing: Placing): Promise<ScanResult[]> {
  const { github, clone, pull, progress } = placing;
  const scanned = claimed.most_recent_instance.commit_sha;
  const [analysis] = await Promise.all([
    readAnalysisOf(github, pull.repository, claimed).catch((error: unknown) => {
      // A trial can do without flows, and an analysis can be deleted or too large to download.
      if (error instanceof GitHubError && error.kind === "limited") throw error;
    }),
    fetchCommits(clone, github.server, pull.repository, scanned ? [scanned] : []),
  ]);
  if (!analysis) progress?.(`GitHub gave no analysis for alert ${claimed.number}, so its flow is not known`);

  const details = new Map(analysis?.results.map((result) => [result.number, result]));
  const listed = scanOfGitHubAlerts(together);
  const results = listed.results.map((result) => {
    const { flow = [], origin = "unknown" } = details.get(result.number) ?? {};
    return { ...result, flow, origin: origin === "unknown" ? result.origin : origin };
  });
  return (await carryOver({ ...listed, results }, clone, pull.base.sha)).results;
}
