import { likelyCauses } from "../matrix/deployed/causes.ts";
import { checkDeployable, checkDeployed, type DeployedOptions } from "../matrix/deployed/check.ts";
import { readPolicy } from "../matrix/policy/read.ts";
import { digestOf } from "../model/digest.ts";
import { InputError } from "../model/errors.ts";
import type { CellResult, Column, Deployment, MatrixReport } from "../model/matrix.ts";
import type { RevisionOptions } from "./matrix-revisions.ts";

export type MatrixOptions = RevisionOptions & { deployed?: DeployedOptions | undefined };

/** Checks a policy against a URL, against revisions in the sandbox, or against both. */
export async function matrix(file: string, options: MatrixOptions = {}): Promise<MatrixReport> {
  const { deployed } = options;
  const runsCode = !deployed || options.base !== undefined || options.head !== undefined;
  // A URL alone needs none of what builds and runs code, which takes longer to load than the check takes.
  const revisions = runsCode ? await import("./matrix-revisions.ts") : undefined;
  const candidates = await revisions?.readCandidates(file, options);
  const policy = candidates?.policy ?? (await readPolicy(file));
  if (deployed) checkDeployable(policy, deployed);

  const source = (candidates && (await revisions?.checkRevisions(candidates, options))) ?? [];
  const deployment = deployed && (await checkDeployed(policy, deployed));
  const [first] = deployment?.exchanges ?? [];
  if (first && source.length === 0 && deployment?.exchanges.every(({ reply }) => reply === null)) {
    throw new InputError(`${deployment.target.url} cannot be reached. ${first.error}. Check that the service is up.`);
  }
  const columns = deployment ? [...source, columnOf(deployment)] : source;
  const judged = columns.filter(({ role }) => role !== "base");
  const { passed, total, cells } = judged.reduce((worst, column) => (column.passed < worst.passed ? column : worst));
  const [base, head] = [source.find(({ role }) => role === "base"), source.at(-1)];
  return {
    passed,
    total,
    ...verdictOf(judged, deployment),
    warnings: [...new Set([...(candidates?.warnings ?? []), ...columns.flatMap(({ warnings }) => warnings)])],
    policy: { file, digest: digestOf(policy) },
    target: deployment?.target ?? null,
    likely_causes:
      deployment && base && head
        ? likelyCauses(deployment, { baseRevision: base.revision ?? "", base: base.cells, head: head.cells })
        : [],
    cells,
    columns,
  };
}

function columnOf({ passed, total, cells, warnings, exchanges }: Deployment): Column {
  return { name: "deployed", role: "deployed", revision: null, passed, total, cells, warnings, exchanges };
}

function verdictOf(judged: Column[], deployment?: Deployment): Pick<MatrixReport, "verdict" | "failure_class"> {
  const results = new Set<CellResult>(judged.flatMap(({ cells }) => cells.map(({ result }) => result)));
  if (deployment?.target.stale) return { verdict: "rejected", failure_class: "stale_base" };
  if (results.has("open")) return { verdict: "rejected", failure_class: "semantic_incomplete" };
  if (results.has("lost")) return { verdict: "rejected", failure_class: "overcorrection" };
  if (results.has("wrong_status") || results.has("unproven")) return { verdict: "rejected", failure_class: null };
  const isPartial = results.has("skipped") || (deployment?.target.builds.length ?? 0) > 1;
  return { verdict: isPartial ? "needs_review" : "accepted", failure_class: null };
}
