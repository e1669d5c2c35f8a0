import { requestNeeds } from "../endpoints.ts";
import { atMost, conceivable, likely, type Need, onIssueOrPullRequest, optional, required } from "../need.ts";
import {
  type ActionUse,
  calls,
  callsWithEnvironment,
  type Descriptions,
  onEvents,
  onPullRequests,
  PULL_REQUESTS,
  READ,
  WRITE,
} from "./description.ts";

const READS_PULL_REQUESTS = required("pull-requests: read");

function stale({ input, withToken, when }: ActionUse): Need[] {
  const handles = (kind: string): boolean =>
    (input(`days-before-${kind}-stale`) || input("days-before-stale")) !== "-1";
  // Each scope is used only once there is something stale of its kind, which a message shows is expected.
  const needFor = (kind: string): typeof required =>
    !handles(kind) ? optional : input(`stale-${kind}-message`) ? required : likely;
  const needs: Need[] = [
    { anyOf: ["issues: write", "pull-requests: write"], strength: "required" },
    ...needFor("issue")("issues: write"),
    ...needFor("pr")("pull-requests: write"),
    ...optional("actions: write"),
    ...when("delete-branch", WRITE),
  ];
  return withToken(atMost(input("debug-only") === "true" ? "conceivable" : "required", needs));
}

/** Actions that read and write issues, pull requests and runs. */
export const TRIAGING: Descriptions = {
  "actions/labeler": calls(READ, PULL_REQUESTS, optional("issues: write")),
  "actions/stale": stale,
  "actions/first-interaction": ({ withToken, context: { events } }) =>
    withToken([
      ...(events.includes("issues") ? required : optional)("issues: write"),
      ...(events.some((event) => event.startsWith("pull_request")) ? required : optional)("pull-requests: write"),
    ]),
  "peter-evans/create-or-update-comment actions-ecosystem/action-add-labels actions-ecosystem/action-remove-labels": ({
    withToken,
    context,
  }) => withToken(onIssueOrPullRequest(context)),
  "github/issue-labeler": ({ withToken, context }) => withToken([...READ, ...onIssueOrPullRequest(context)]),
  "marocchino/sticky-pull-request-comment hmarr/auto-approve-action": calls(PULL_REQUESTS),
  // These comment through the issues API, on whichever number the event has.
  "thollander/actions-comment-pull-request mshick/add-pr-comment": ({ input, withToken, context }) => {
    if (input("comment-target") === "commit") return withToken(likely("contents: write"));
    return withToken(context.events.includes("issues") ? onIssueOrPullRequest(context) : PULL_REQUESTS);
  },
  "peter-evans/create-issue-from-file peter-evans/close-issue": calls(required("issues: write")),
  "jasonetco/create-an-issue": callsWithEnvironment(required("issues: write")),
  // From version 5 it locks discussions too, unless it is told what to lock.
  "dessant/lock-threads": ({ major = 5, whenIs, withToken }) =>
    withToken([
      ...whenIs("process-only", /issue|^$/, likely("issues: write")),
      ...whenIs("process-only", /pr|^$/, likely("pull-requests: write")),
      ...(major < 5 ? [] : whenIs("process-only", /discussion|^$/, likely("discussions: write"))),
    ]),

  "peter-evans/find-comment": calls([{ anyOf: ["pull-requests: read", "issues: read"], strength: "required" }]),
  "dependabot/fetch-metadata": calls(READS_PULL_REQUESTS),
  "dorny/paths-filter": ({ withToken, context }) => withToken(onPullRequests(context, READS_PULL_REQUESTS)),
  "wagoid/commitlint-github-action": ({ withToken, context }) =>
    withToken([...onPullRequests(context, READS_PULL_REQUESTS), ...onEvents(/^push$/, context, READ)]),
  // It asks GitHub when it is told to, or finds no clone.
  "tj-actions/changed-files": ({ input, withToken, context }) =>
    input("use_rest_api") === "true" || Object.keys(context.job.clones).length === 0
      ? withToken(onPullRequests(context, READS_PULL_REQUESTS))
      : [],
  "amannn/action-semantic-pull-request": ({ withToken, when, context }) =>
    withToken(
      [
        ...READS_PULL_REQUESTS,
        ...when("wip", likely("statuses: write")),
        ...conceivable("pull-requests: write", "statuses: write"),
      ],
      context.env.GITHUB_TOKEN,
    ),

  "styfle/cancel-workflow-action benc-uk/workflow-dispatch": calls(required("actions: write")),
  "octokit/request-action": ({ input, withToken, context }) => {
    const [method = "", path = ""] = input("route").split(" ");
    return withToken(requestNeeds(method, path, context), context.env.GITHUB_TOKEN);
  },
};
