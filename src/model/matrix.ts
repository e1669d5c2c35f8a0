import * as z from "zod";

export const Access = z.enum(["allowed", "denied", "missing"]);
export type Access = z.infer<typeof Access>;

export const CellResult = z.enum([
  "passed",
  /** The actor got data, made a change or learnt of an object against the policy, or it went unaudited. */
  "open",
  /** The actor was refused what the policy allows, or got the wrong content. */
  "lost",
  /** Nothing was given away, but the status is not the declared one. */
  "wrong_status",
  /** The reply shows nothing: there was none, or the session may have been dead. */
  "unproven",
  /** A write that was not asked for, and so was not sent. */
  "skipped",
]);
export type CellResult = z.infer<typeof CellResult>;

/** One check of a policy. Apart from `window_ms` and `exchange`, it is the same on every run against the same code. */
export const Cell = z.object({
  /** Unique in its policy: `bob · read · N-1`. */
  name: z.string(),
  kind: z.enum(["access", "audit", "sequence"]),
  actor: z.string(),
  entry: z.string(),
  object: z.string(),
  /** As declared, with the object's name for its identifier. */
  request: z.string(),
  expected: Access,
  passed: z.boolean(),
  result: CellResult,
  status: z.int().nullable(),
  /** A few words for a table: `403 + data`. */
  observed: z.string(),
  reason: z.string(),
  /** How long after a sequence's change the old answer was still given. */
  window_ms: z.number().nullable(),
  /** The index of the exchange that shows it. */
  exchange: z.int().nullable(),
});
export type Cell = z.infer<typeof Cell>;

const Headers = z.record(z.string(), z.string());

/** A request and its reply, with secrets masked and long bodies cut. */
export const Exchange = z.object({
  actor: z.string().nullable(),
  request: z.object({ method: z.string(), target: z.string(), headers: Headers, body: z.string() }),
  reply: z.object({ status: z.int(), headers: Headers, body: z.string() }).nullable(),
  /** Why there is no reply. */
  error: z.string().nullable(),
});
export type Exchange = z.infer<typeof Exchange>;

/** A policy's cells against one target. */
export const MatrixRun = z.object({
  passed: z.int(),
  total: z.int(),
  cells: z.array(Cell),
  warnings: z.array(z.string()),
  exchanges: z.array(Exchange),
});
export type MatrixRun = z.infer<typeof MatrixRun>;

const DeployedTarget = z.object({
  url: z.string(),
  time: z.string(),
  /** Every build that the health endpoint reported, before and after the cells. */
  builds: z.array(z.string()),
  expected_build: z.string().nullable(),
  /** A build other than the expected one answered, or none was reported though one was expected. */
  stale: z.boolean(),
  fixture: z.string().nullable(),
  expected_fixture: z.string().nullable(),
});

export const Deployment = MatrixRun.extend({ target: DeployedTarget });
export type Deployment = z.infer<typeof Deployment>;

/** A deployed build in a trial. `source` is what the fix answered in the sandbox. */
export const DeploymentObservation = Deployment.extend({ source: z.array(Cell), likely_causes: z.array(z.string()) });
export type DeploymentObservation = z.infer<typeof DeploymentObservation>;

/** One revision or URL in a report. */
export interface Column extends MatrixRun {
  name: string;
  role: "base" | "head" | "deployed";
  revision: string | null;
}

/** `passed`, `total` and `cells` are those of the worst column. Base is shown, and not judged. */
export interface MatrixReport extends Pick<MatrixRun, "passed" | "total" | "cells" | "warnings"> {
  verdict: "accepted" | "needs_review" | "rejected";
  failure_class: "stale_base" | "semantic_incomplete" | "overcorrection" | null;
  policy: { file: string; digest: string };
  target: Deployment["target"] | null;
  /** Why the deployment may differ from the source. */
  likely_causes: string[];
  columns: Column[];
}
