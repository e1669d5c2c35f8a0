import * as z from "zod";
import type { Tracked } from "../../ledger/tracked.ts";
import { counted } from "../../model/wording.ts";
import type { GitHub } from "../api/client.ts";
import { GitHubError } from "../api/errors.ts";
import { issuePath, type Pull, readPull } from "../api/pulls.ts";
import type { Write, WritePlan } from "../writes.ts";
import { candidatesAmong, nameOf } from "./candidates.ts";

const LABEL = "fixtrial-frozen";

/** The REST API cannot do this. */
const TO_DRAFT =
  "mutation ($id: ID!) { convertPullRequestToDraft(input: { pullRequestId: $id }) { clientMutationId } }";

/** Plans to turn a rollback's frozen candidates into labelled drafts, which cannot be merged. */
export async function planFreeze(github: GitHub, frozen: Tracked[]): Promise<WritePlan> {
  const candidates = candidatesAmong(frozen);
  const unplaced = frozen.length - candidates.flatMap(({ attempts }) => attempts).length;
  const plan: WritePlan = { writes: [], remarks: [] };
  if (unplaced > 0) plan.remarks.push(`The ledger knows no pull request for ${counted(unplaced, "attempt")}.`);
  for (const { address } of candidates) {
    try {
      const pull = await readPull(github, address);
      if (pull.state === "open") plan.writes.push(...writesFor(github, pull));
      else plan.remarks.push(`${nameOf(pull)} is ${pull.merged_at ? "merged already: review it" : "closed"}.`);
    } catch (error) {
      if (!(error instanceof GitHubError)) throw error;
      // It stays in the plan and fails there, so the others are still frozen and the command does not end well.
      plan.writes.push({ what: `Freeze ${nameOf(address)}, which cannot be read`, run: () => Promise.reject(error) });
    }
  }
  return plan;
}

function writesFor(github: GitHub, pull: Pull): Write[] {
  const draft: Write = {
    what: `Turn ${nameOf(pull)} into a draft`,
    run: () => github.mutate(TO_DRAFT, { id: pull.node_id }),
  };
  const label: Write = {
    what: `Label ${nameOf(pull)} ${LABEL}`,
    run: () => github.send("POST", `${issuePath(pull)}/labels`, { labels: [LABEL] }, z.unknown()),
  };
  return [...(pull.draft ? [] : [draft]), ...(pull.labels.some(({ name }) => name === LABEL) ? [] : [label])];
}
