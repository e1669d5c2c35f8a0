import { posix } from "node:path";
import { requestNeeds } from "./endpoints.ts";
import { credentialOf, holdsJobToken } from "./expressions.ts";
import { pushNeeds } from "./git.ts";
import {
  atMost,
  conceivable,
  type Context,
  likely,
  type Need,
  onIssueOrPullRequest,
  optional,
  presenting,
  required,
} from "./need.ts";
import { imagePushNeeds, npmPublishNeeds, signInToContainers } from "./registries.ts";
import { goreleaserNeeds, semanticReleaseNeeds } from "./releasers.ts";
import { scriptNeeds } from "./source.ts";

/** One step's use of an action. */
export interface ActionUse {
  context: Context;
  /** What follows the `@`. */
  version: string;
  /** The input's value, or the empty string. */
  input: (name: string) => string;
  /** These needs, unless the step gives the action another token in its inputs or else in `fallback`. */
  withToken: (needs: Need[], fallback?: string) => Need[];
  /** These needs, if the input is set and not switched off. */
  when: (name: string, needs: Need[]) => Need[];
  /** The needs of the shell script in an input. */
  shell: (name: string) => Promise<Need[]>;
}

type Description = (use: ActionUse) => Need[] | Promise<Need[]>;

/** An action that calls GitHub with the token in its inputs, by default the job's. */
const calls =
  (...needs: Need[][]): Description =>
  ({ withToken }) =>
    withToken(needs.flat());

/** An action that also takes its token from `GITHUB_TOKEN`. */
const callsWithEnvironment =
  (...needs: Need[][]): Description =>
  ({ withToken, context }) =>
    withToken(needs.flat(), context.env.GITHUB_TOKEN);

/** An action that signs in through OIDC unless it is given one of these credentials. */
const oidcUnless =
  (...credentials: string[]) =>
  ({ input }: ActionUse): Need[] =>
    credentials.some(input) ? [] : required("id-token: write");

function checkout({ input, context: { job }, withToken }: ActionUse): Need[] {
  const credential = input("ssh-key") ? "other" : input("token") ? credentialOf(input("token")) : "job";
  if (input("persist-credentials") !== "false") job.clones[posix.join(input("path"), ".")] = credential;
  return input("ssh-key") ? [] : withToken(required("contents: read"));
}

const READ = required("contents: read");
const WRITE = required("contents: write");
const PULL_REQUESTS = required("pull-requests: write");

/** What actions need. A key lists the actions that behave alike. */
const DESCRIPTIONS: Record<string, Description> = {
  "actions/checkout": checkout,
  "actions/setup-node": ({ input, context }) => {
    context.job.npmRegistry = input("registry-url");
    return [];
  },
  "actions/download-artifact": ({ when, withToken }) => when("github-token", withToken(required("actions: read"))),
  "dawidd6/action-download-artifact": calls(required("actions: read")),
  "actions/github-script": async ({ input, context, withToken }) => {
    const { api, launched } = await scriptNeeds(input("script"), context);
    return [
      ...withToken(api),
      ...launched,
      ...(input("script").includes("getIDToken") ? required("id-token: write") : []),
    ];
  },
  "nick-fields/retry nick-invision/retry cypress-io/github-action": ({ shell }) => shell("command"),
  "reactivecircus/android-emulator-runner": ({ shell }) => shell("script"),
  "coactions/setup-xvfb": ({ shell }) => shell("run"),

  // Pages and deployments
  "actions/configure-pages": calls(likely("pages: read"), optional("pages: write")),
  "actions/deploy-pages": ({ withToken }) => [...withToken(required("pages: write")), ...required("id-token: write")],
  "peaceiris/actions-gh-pages": ({ input, withToken }) =>
    input("deploy_key") || input("personal_token") ? [] : withToken(WRITE),
  "jamesives/github-pages-deploy-action": ({ input, withToken }) => (input("ssh-key") ? [] : withToken(WRITE)),
  "crazy-max/ghaction-github-pages": ({ withToken, context }) =>
    withToken(WRITE, context.env.GH_PAT ?? context.env.GITHUB_TOKEN),
  "chrnorm/deployment-action chrnorm/deployment-status bobheadxi/deployments": calls(required("deployments: write")),
  "cloudflare/wrangler-action cloudflare/pages-action": ({ when, withToken }) =>
    when("gitHubToken", withToken(likely("deployments: write"))),
  "firebaseextended/action-hosting-deploy": ({ when }) =>
    when("repoToken", optional("checks: write", "pull-requests: write")),
  "azure/static-web-apps-deploy": ({ when }) => when("repo_token", optional("pull-requests: write")),

  // Releases and commits
  "softprops/action-gh-release": ({ withToken, when, context }) =>
    withToken(
      [...WRITE, ...when("discussion_category_name", required("discussions: write"))],
      context.env.GITHUB_TOKEN,
    ),
  "ncipollo/release-action": ({ withToken, when }) =>
    withToken([...WRITE, ...when("discussionCategory", likely("discussions: write"))]),
  "actions/create-release actions/upload-release-asset svenstaro/upload-release-action marvinpinto/action-automatic-releases":
    callsWithEnvironment(WRITE),
  "taiki-e/create-gh-release-action taiki-e/upload-rust-binary-action ad-m/github-push-action peter-evans/repository-dispatch":
    callsWithEnvironment(WRITE),
  "mathieudutour/github-tag-action": calls(WRITE),
  "anothrnick/github-tag-action tauri-apps/tauri-action": callsWithEnvironment(likely("contents: write")),
  "helm/chart-releaser-action": ({ withToken, context }) => withToken(WRITE, context.env.CR_TOKEN),
  "googleapis/release-please-action google-github-actions/release-please-action": calls(
    WRITE,
    PULL_REQUESTS,
    optional("issues: write"),
  ),
  "release-drafter/release-drafter": ({ input, withToken, context }) =>
    withToken(
      [
        ...(input("disable-releaser") === "true" ? [] : WRITE),
        ...required("pull-requests: read"),
        ...optional("pull-requests: write"),
      ],
      context.env.GITHUB_TOKEN,
    ),
  "goreleaser/goreleaser-action": ({ input, context }) =>
    input("install-only") === "true" ? [] : goreleaserNeeds(input("args"), context),
  "changesets/action": async ({ withToken, context, shell }) => [
    ...withToken([...WRITE, ...PULL_REQUESTS], context.env.GITHUB_TOKEN),
    ...(await shell("publish")),
  ],
  "cycjimmy/semantic-release-action": ({ context }) => semanticReleaseNeeds("", context),
  "python-semantic-release/python-semantic-release": calls(WRITE, conceivable("id-token: write")),
  "stefanzweifel/git-auto-commit-action": ({ context, input }) =>
    input("skip_push") === "true" ? [] : pushNeeds(context),
  "endbug/add-and-commit": ({ context, input }) => (input("push") === "false" ? [] : pushNeeds(context)),
  "peter-evans/create-pull-request": ({ input, withToken, when }) => [
    ...(input("branch-token") ? presenting(credentialOf(input("branch-token")), WRITE) : withToken(WRITE)),
    ...withToken([...PULL_REQUESTS, ...when("labels", optional("issues: write"))]),
  ],
  "peter-evans/enable-pull-request-automerge pascalgn/automerge-action fastify/github-action-merge-dependabot":
    callsWithEnvironment(WRITE, likely("pull-requests: write")),

  // Packages and images
  "docker/login-action redhat-actions/podman-login": ({ input, context }) =>
    signInToContainers(input("registry"), input("password"), context),
  "docker/build-push-action docker/bake-action": ({ input, when, context }) => [
    ...when("push", imagePushNeeds(input("tags"), context)),
    ...(/push=true|type=registry/.test(input("outputs") + input("set")) ? imagePushNeeds(input("tags"), context) : []),
    ...(input("cache-to").includes("type=registry") ? atMost("likely", imagePushNeeds("", context)) : []),
  ],
  "redhat-actions/push-to-registry": ({ input, context }) => {
    if (input("password")) signInToContainers(input("registry"), input("password"), context);
    return imagePushNeeds(input("registry"), context);
  },
  "js-devtools/npm-publish": ({ input, context }) =>
    npmPublishNeeds(input("provenance") === "true" ? "--provenance" : "", {
      ...context,
      env: { NPM_TOKEN: input("token") },
    }),
  "pypa/gh-action-pypi-publish": oidcUnless("password"),
  "rubygems/release-gem": ({ context }) => [...required("id-token: write"), ...atMost("likely", pushNeeds(context))],
  "actions/delete-package-versions": calls(required("packages: write")),
  "actions/attest actions/attest-build-provenance actions/attest-sbom": ({ when, context }) => [
    ...required("id-token: write", "attestations: write"),
    ...optional("artifact-metadata: write"),
    ...when("push-to-registry", atMost("likely", imagePushNeeds("", context))),
  ],
  "anchore/sbom-action": calls(optional("contents: write")),

  // Signing in to other services
  "aws-actions/configure-aws-credentials": (use) =>
    use.when("role-to-assume", oidcUnless("aws-access-key-id", "web-identity-token-file", "role-chaining")(use)),
  "google-github-actions/auth": oidcUnless("credentials_json"),
  "azure/login": ({ input }) =>
    input("creds") || input("auth-type") === "IDENTITY" ? [] : required("id-token: write"),
  "hashicorp/vault-action": ({ input }) =>
    input("method") === "jwt" && !input("jwtPrivateKey") ? required("id-token: write") : [],
  "sigstore/gh-action-sigstore-python": (use) => [...oidcUnless("identity-token")(use), ...optional("contents: write")],
  "rust-lang/crates-io-auth-action nuget/login": oidcUnless(),
  "codecov/codecov-action codecov/test-results-action": ({ when }) => when("use_oidc", required("id-token: write")),

  // Issues and pull requests
  "actions/labeler": calls(READ, PULL_REQUESTS, optional("issues: write")),
  "actions/stale": ({ input, withToken, when }) => {
    const handles = (kind: string): boolean =>
      (input(`days-before-${kind}-stale`) || input("days-before-stale")) !== "-1";
    // Each scope is used only once there is something stale of its kind, which a message shows is expected.
    const needFor = (kind: string): typeof required =>
      !handles(kind) ? optional : input(`stale-${kind}-message`) ? required : likely;
    const either: Need = { anyOf: ["issues: write", "pull-requests: write"], strength: "required" };
    return withToken([
      either,
      ...needFor("issue")("issues: write"),
      ...needFor("pr")("pull-requests: write"),
      ...optional("actions: write"),
      ...when("delete-branch", WRITE),
    ]);
  },
  "actions/first-interaction": ({ withToken, context: { events } }) =>
    withToken([
      ...(events.includes("issues") ? required : optional)("issues: write"),
      ...(events.some((event) => event.startsWith("pull_request")) ? required : optional)("pull-requests: write"),
    ]),
  "peter-evans/create-or-update-comment actions-ecosystem/action-add-labels actions-ecosystem/action-remove-labels github/issue-labeler":
    ({ withToken, context }) => withToken(onIssueOrPullRequest(context)),
  "marocchino/sticky-pull-request-comment thollander/actions-comment-pull-request mshick/add-pr-comment hmarr/auto-approve-action":
    calls(PULL_REQUESTS),
  "peter-evans/create-issue-from-file jasonetco/create-an-issue peter-evans/close-issue": callsWithEnvironment(
    required("issues: write"),
  ),
  "dessant/lock-threads": calls(likely("issues: write", "pull-requests: write"), optional("discussions: write")),
  "peter-evans/find-comment tj-actions/changed-files wagoid/commitlint-github-action": calls(
    optional("pull-requests: read"),
  ),
  "dependabot/fetch-metadata": calls(required("pull-requests: read")),
  "dorny/paths-filter": ({ withToken, context }) =>
    context.events.some((event) => event.startsWith("pull_request")) ? withToken(required("pull-requests: read")) : [],
  "amannn/action-semantic-pull-request": ({ withToken, when, context }) =>
    withToken(
      [
        ...required("pull-requests: read"),
        ...when("wip", likely("statuses: write")),
        ...conceivable("pull-requests: write", "statuses: write"),
      ],
      context.env.GITHUB_TOKEN,
    ),

  // Checks and scans
  "github/codeql-action/analyze github/codeql-action/upload-sarif": ({ input, withToken }) =>
    /^(false|never)$/.test(input("upload"))
      ? optional("security-events: write")
      : withToken(required("security-events: write")),
  "ossf/scorecard-action": ({ when }) => when("publish_results", required("id-token: write")),
  "actions/dependency-review-action": ({ when, withToken }) =>
    withToken([...READ, ...when("comment-summary-in-pr", PULL_REQUESTS)]),
  "gradle/actions/dependency-submission advanced-security/maven-dependency-submission-action scalacenter/sbt-dependency-submission":
    calls(WRITE),
  "gradle/actions/setup-gradle gradle/gradle-build-action": ({ input, when }) => [
    ...(input("dependency-graph").includes("submit") ? WRITE : []),
    ...when("add-job-summary-as-pr-comment", likely("pull-requests: write")),
  ],
  "golangci/golangci-lint-action": ({ when }) => [
    ...when("only-new-issues", required("pull-requests: read")),
    ...conceivable("checks: write"),
  ],
  "dorny/test-reporter": ({ input, version, withToken }) =>
    withToken((/^v1\b/.test(version) || input("use-actions-summary") === "false" ? required : likely)("checks: write")),
  "mikepenz/action-junit-report": ({ input, withToken, when }) =>
    withToken([
      ...(input("annotate_only") === "true" ? [] : required("checks: write")),
      ...when("comment", PULL_REQUESTS),
    ]),
  "enricomi/publish-unit-test-result-action": ({ input, withToken }) =>
    withToken([...likely("checks: write"), ...(input("comment_mode") === "off" ? [] : likely("pull-requests: write"))]),
  "actions-rs/clippy-check actions-rs/audit-check rustsec/audit-check": calls(
    likely("checks: write"),
    optional("issues: write"),
  ),
  "super-linter/super-linter super-linter/super-linter/slim github/super-linter": ({ context: { env } }) =>
    holdsJobToken(env.GITHUB_TOKEN ?? "")
      ? [...(env.MULTI_STATUS === "false" ? [] : likely("statuses: write")), ...conceivable("pull-requests: write")]
      : [],
  "coverallsapp/github-action gitleaks/gitleaks-action": calls(
    conceivable("pull-requests: write", "statuses: write", "checks: write"),
  ),
  "styfle/cancel-workflow-action benc-uk/workflow-dispatch": calls(required("actions: write")),
  "octokit/request-action": ({ input, withToken, context }) => {
    const [method = "", path = ""] = input("route").split(" ");
    return withToken(requestNeeds(method, path, context), context.env.GITHUB_TOKEN);
  },
  "actions/ai-inference": calls(required("models: read")),
};

/** By the action's name in lower case. */
export const KNOWN_ACTIONS = new Map(
  Object.entries(DESCRIPTIONS).flatMap(([names, describe]) =>
    names.split(" ").map((name) => [name, describe] as const),
  ),
);
