import * as z from "zod";
import { judge } from "../../judge/judge.ts";
import { counted } from "../../model/wording.ts";
import type { TrialRecord } from "../../record/record.ts";
import type { GitHub } from "../api/client.ts";
import { tolerating } from "../api/errors.ts";
import { issuePath, type Pull, readComments } from "../api/pulls.ts";
import { reproduction } from "../pull/verify-pull.ts";
import { asStale, restate } from "../restate.ts";
import { type Counterexamples, withhold } from "../withhold.ts";
import type { Write, WritePlan } from "../writes.ts";
import { annotationsOf, LIMITS, MARKER, messageFor, titleOf } from "./message.ts";
import { type Conclusion, conclusionOf, incomplete, type Outcome } from "./outcome.ts";

export interface PublishOptions {
  /** The commit that the trial was asked to try. Defaults to the pull request's head. */
  head?: string;
  /** The run was cancelled, or never let start. Its check must not pass in the place of the run that is to come. */
  interrupted?: boolean;
  /** Fail the check on `needs_review` too. */
  strict?: boolean;
  /** False for a personal token, which cannot write one. */
  check?: boolean;
  /** By default they are withheld on a public repository. */
  counterexamples?: Counterexamples;
}

export interface Publication extends WritePlan {
  /** As it is published. */
  outcome: Outcome;
  conclusion: Conclusion;
}

const CheckRun = z.object({ app: z.object({ slug: z.string().optional() }).nullable() });
const User = z.object({ login: z.string() });

/** Plans the check run and the comment. The record is a stranger's: it chooses neither where they go nor their markup. */
export function planPublication(github: GitHub, pull: Pull, given: Outcome, options: PublishOptions = {}): Publication {
  const { head = pull.head.sha, interrupted, strict, check = true } = options;
  const { counterexamples = pull.base.repo.private ? "show" : "withhold" } = options;
  let outcome = "untried" in given ? given : judgedAgain(given, head, pull);
  if (!("untried" in outcome) && counterexamples === "withhold")
    outcome = withhold(outcome, reproduction(github.server, pull, outcome));

  // The newer commit has a run of its own, whose comment must not be overwritten.
  const superseded = head !== pull.head.sha;
  const cancelled = superseded || interrupted;
  const conclusion = cancelled ? "cancelled" : conclusionOf(outcome, strict);
  const annotations = annotationsOf(outcome);
  const output = { title: titleOf(outcome), summary: messageFor(outcome, head, LIMITS.check), annotations };
  let app: string | undefined;
  const checkRun: Write = {
    what: `Complete the check Fixtrial on ${head.slice(0, 10)} as ${conclusion} (${output.title}), with ${counted(annotations.length, "annotation")}`,
    run: async () => {
      const body = { name: "Fixtrial", head_sha: head, status: "completed", conclusion, output };
      app = (await github.send("POST", `/repos/${pull.repository}/check-runs`, body, CheckRun)).app?.slug;
    },
  };
  const comment: Write = {
    what: `${"untried" in outcome ? "Edit any earlier" : "Post or edit the"} comment on ${pull.repository}#${pull.number}`,
    run: async () => writeComment(github, pull, outcome, await authorOfComments(github, app)),
  };
  const remarks = [
    superseded && `The pull request has moved on to ${pull.head.sha.slice(0, 10)}, so its comment is left alone.`,
    !("untried" in outcome) && counterexamples === "withhold" && "Attack inputs and unfixed places are withheld.",
  ].filter((remark) => typeof remark === "string");
  return { outcome, conclusion, remarks, writes: [...(check ? [checkRun] : []), ...(cancelled ? [] : [comment])] };
}

function judgedAgain(record: TrialRecord, head: string, pull: Pull): Outcome {
  if (judge(record.observations, record.policy).verdict !== record.verdict)
    return incomplete("The record's verdict does not follow from its observations. Run the trial again.");
  if (record.held_out) return incomplete("The record is of a draft, which met only part of the variants. Verify it.");
  const isCurrent = record.revisions.head === head && head === pull.head.sha;
  return isCurrent ? restate(record, record.observations) : asStale(record, pull.head.sha);
}

/** An app's token cannot ask who it is, but the check run that it wrote says so. */
async function authorOfComments(github: GitHub, app: string | undefined): Promise<string> {
  if (app) return `${app}[bot]`;
  return (await github.get("/user", User).catch(tolerating("denied")))?.login ?? "github-actions[bot]";
}

/** Anyone can write the marker, so the author has to match too. With no trial, only an outdated verdict is replaced. */
async function writeComment(github: GitHub, pull: Pull, outcome: Outcome, author: string): Promise<void> {
  const body = `${MARKER}\n${messageFor(outcome, pull.head.sha, LIMITS.comment)}`;
  const comments = await readComments(github, pull);
  const earlier = comments.find((comment) => comment.user?.login === author && comment.body.startsWith(MARKER));
  if (earlier)
    await github.send("PATCH", `/repos/${pull.repository}/issues/comments/${earlier.id}`, { body }, z.unknown());
  else if (!("untried" in outcome)) await github.send("POST", `${issuePath(pull)}/comments`, { body }, z.unknown());
}
