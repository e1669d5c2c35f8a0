import { openRepository, type Repository } from "../../git/repository.ts";
import { makeStateFolder } from "../../git/state-folder.ts";
import { InputError } from "../../model/errors.ts";
import type { TrialRecord } from "../../record/record.ts";
import { storeRecord } from "../../record/store.ts";
import { type Accounting, type NamedFix, type Settings } from "../../trial/options.ts";
import { triage } from "../../trial/triage.ts";
import { type Verification, verify } from "../../trial/verify.ts";
import type { GitHub } from "../api/client.ts";
import { isInsider } from "../api/insiders.ts";
import { isAgent, type Pull, readComments, readPull, Sha } from "../api/pulls.ts";
import { type PullAddress, pullUrl, type Server } from "../api/server.ts";
import { MARKER } from "../publish/message.ts";
import { asStale } from "../restate.ts";
import { type Counterexamples, replaceRecord, withheldSettings, withhold } from "../withhold.ts";
import { findClaim, mayClaim, noClaim, statedNumbers } from "./claimed-alerts.ts";
import { fetchCommits } from "./fetch-commits.ts";
import { placeAlerts } from "./place-alerts.ts";

export interface PullOptions extends Pick<NamedFix, "repo" | "stateDir">, Settings, Accounting {
  /** The full hash that the head is expected to be. If it is another, the verdict is `stale_base`. */
  head?: string;
  /** The numbers of the alerts to try, in place of those that the pull request claims. */
  numbers?: number[];
  /** Whether the output goes wherever the repository can be read, as a workflow's log does. */
  published?: boolean;
  /** By default they are withheld when the output is published and the repository is public. */
  counterexamples?: Counterexamples;
}

/** Verifies a pull request's head for the alerts that it claims. Nothing is written to GitHub. */
export async function verifyPull(
  github: GitHub,
  address: PullAddress,
  options: PullOptions = {},
): Promise<Verification> {
  const { server } = github;
  refuseMisuse(server, options);
  const { progress, published, counterexamples } = options;
  const clone = await openRepository(options.repo ?? ".", options.stateDir);
  progress?.(`Reading pull request ${address.number}`);
  const current = await readPull(github, address);
  const pull = { ...current, head: { ...current.head, sha: options.head ?? current.head.sha } };
  const withheld = counterexamples ? counterexamples === "withhold" : Boolean(published) && !pull.base.repo.private;

  const stated = options.numbers ?? (await statedNumbers(github, pull));
  if (!mayClaim(pull, stated)) throw noClaim(pull);
  if (withheld) await refuseOutsider(github, pull);
  const [claim, words] = await Promise.all([
    findClaim(github, pull, stated),
    authorsWords(github, pull),
    fetchCommits(clone, server, pull.repository, [pull.base.sha, pull.head.sha]),
  ]);
  const trial = {
    ...options,
    base: pull.base.sha,
    head: pull.head.sha,
    alerts: await placeAlerts(claim, { github, clone, pull, progress }),
    description: [words, options.description].filter(Boolean).join("\n\n"),
    fixer: options.fixer ?? fixerOf(pull),
    pullRequest: String(pull.number),
    repositoryName: options.repositoryName ?? pull.repository,
    ...(withheld && withheldSettings(options, (record) => reproduction(server, pull, record))),
  };
  if (pull.head.sha !== current.head.sha) return stored(clone, asStale((await triage(trial)).record, current.head.sha));

  let result = await verify(trial);
  if (withheld)
    result = await replaceRecord(result, withhold(result.record, reproduction(server, pull, result.record)));
  const { sha } = (await readPull(github, pull)).head;
  return sha === pull.head.sha ? result : stored(clone, asStale(result.record, sha));
}

/** The command that runs the trial again on a maintainer's machine, where nothing is withheld. */
export function reproduction(server: Server, pull: PullAddress, { seed, observations }: TrialRecord): string {
  const options = [`--seed ${seed}`, observations.checks_skipped && "--skip-checks"];
  return ["fixtrial verify --pr", pullUrl(server, pull), ...options.filter(Boolean)].join(" ");
}

/** The name that the ledger knows the fix's author by. */
export function fixerOf({ user, head }: Pull): string | undefined {
  if (isAgent(user)) return "copilot";
  return head.ref.startsWith("alert-autofix-") ? "copilot-autofix" : user?.login;
}

function refuseMisuse({ token }: Server, { sandbox, head }: PullOptions): void {
  if (head !== undefined && !Sha.safeParse(head).success)
    throw new InputError(
      "With --pr, --head is the commit that you expect the pull request to be at. Give its full hash.",
    );
  if (token && sandbox === "none") {
    throw new InputError(
      "Without a sandbox, the fix's code could read the GitHub token. Use the sandbox, or save the alerts and run verify --alerts FILE with no token set.",
    );
  }
}

/** Only maintainers may see a public repository's alerts. Anyone could otherwise list them, by claiming their numbers. */
async function refuseOutsider(github: GitHub, pull: Pull): Promise<void> {
  if (pull.head.repo?.full_name === pull.repository || (await isInsider(github, pull.repository, pull))) return;
  throw new InputError(
    `A verdict would show private alerts to this fork's author. A maintainer can run: fixtrial verify --pr ${pullUrl(github.server, pull)}`,
  );
}

/** An agent reports its doubts in the description, and after further work in comments. */
async function authorsWords(github: GitHub, pull: Pull): Promise<string> {
  const comments = await readComments(github, pull);
  const own = comments.filter(({ user, body }) => user?.login === pull.user?.login && !body.startsWith(MARKER));
  return [pull.title, pull.body, ...own.map(({ body }) => body)].filter(Boolean).join("\n\n");
}

async function stored({ stateDir }: Repository, record: TrialRecord): Promise<Verification> {
  const recordFile = await storeRecord(record, makeStateFolder(stateDir, "records"));
  return { verdict: record.verdict, attempts: record.attempts, record, recordFile };
}
