import { resolve } from "node:path";
import picomatch from "picomatch";
import { openRepository } from "../../git/repository.ts";
import { carryOver } from "../../intake/carry-over.ts";
import { AlertPlacer } from "../../intake/place-alert.ts";
import { readScan } from "../../intake/read-scan.ts";
import { classKey } from "../../ledger/alert-class.ts";
import { repositoryName } from "../../ledger/repository-name.ts";
import { aboutAlert } from "../../ledger/trial-entries.ts";
import type { Alert } from "../../model/alert.ts";
import { ignoreGlobsOf } from "../../model/patterns.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { alertClassOf } from "../../weaknesses/catalogue.ts";
import { drawFor } from "../assignment.ts";
import type { Criterion, Plan } from "../events.ts";
import { activeOwners } from "./owners.ts";
import type { PlanFile, PlannedRepository } from "./plan-file.ts";
import { measureRepeatability } from "./repeatability.ts";

export interface Survey extends Pick<Plan, "alerts" | "excluded"> {
  repository: Plan["repositories"][number];
}

interface Setting {
  plan: PlanFile;
  /** Where the plan's relative paths start. */
  folder: string;
  sandbox: Sandbox;
  progress?: (text: string) => void;
}

/** Whether a repository may take part as it is checked out, and which of its alerts. */
export async function survey(entry: PlannedRepository, { plan, folder, sandbox, progress }: Setting): Promise<Survey> {
  const repository = await openRepository(resolve(folder, entry.path));
  const head = repository.snapshot(await repository.commit("HEAD"));
  const name = entry.name ?? (await repositoryName(repository));
  const scan = await carryOver(readScan(resolve(folder, entry.alerts)), repository, head.revision);
  const placer = new AlertPlacer(scan, head, await head.files());
  const exclusionOf = exclusions(plan, entry);

  const found: Pick<Survey, "alerts" | "excluded"> = { alerts: [], excluded: [] };
  const files = new Set<string>();
  for (const result of scan.results.filter(({ state, security }) => state === "open" && security)) {
    const placed = await placer.place(result);
    const reason = "problem" in placed ? placed.problem : exclusionOf(placed.alert);
    if (reason !== undefined)
      found.excluded.push({ repository: name, place: `${result.path}:${result.line ?? 1}`, reason });
    else if ("alert" in placed) {
      const { alert } = placed;
      const planned = { repository: name, tier: entry.tier, number: result.number ?? undefined, ...aboutAlert(alert) };
      found.alerts.push({ ...planned, alert_class: alertClassOf(alert), draw: drawFor(name, alert.id) });
      files.add(alert.file);
    }
  }

  const criteria = [await activeOwners(repository, head, entry.owners), ...declared(entry)];
  // Running the project takes long, and cannot change an answer that is already no.
  if (criteria.every(({ met }) => met)) {
    progress?.(`Building and testing ${name}`);
    criteria.push(...(await measureRepeatability(repository, head, [...files], sandbox)));
  }
  const eligible = criteria.every(({ met }) => met);
  return {
    repository: { name, revision: head.revision, eligible, criteria },
    ...found,
    alerts: eligible ? found.alerts : [],
  };
}

function declared({ reversible_releases: reversible, deploys_candidates: deploys }: PlannedRepository): Criterion[] {
  return [
    {
      criterion: "reversible_releases",
      met: reversible,
      reason: `The plan says that a release ${reversible ? "can" : "cannot"} be rolled back.`,
    },
    {
      criterion: "no_automatic_deployment",
      met: !deploys,
      reason: `The plan says that candidates ${deploys ? "are" : "are not"} deployed automatically.`,
    },
  ];
}

/** A fix may change any line of the flow, so an alert that only passes through an excluded path is excluded too. */
function exclusions(plan: PlanFile, entry: PlannedRepository): (alert: Alert) => string | undefined {
  const globs = [...plan.excluded_paths, ...entry.excluded_paths].flatMap(ignoreGlobsOf);
  const isExcluded = picomatch(globs, { dot: true });
  return (alert) => {
    const critical = [alert, ...alert.flow].find(({ file }) => isExcluded(file));
    if (critical) return `${critical.file} is an excluded path.`;
    const alertClass = alertClassOf(alert);
    const isPlanned = plan.classes?.map(classKey).includes(classKey(alertClass)) ?? true;
    return isPlanned ? undefined : `${alertClass} is not a planned class.`;
  };
}
