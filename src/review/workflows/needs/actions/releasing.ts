import { posix } from "node:path";
import { credentialOf, holdsOtherSecret } from "../expressions.ts";
import { pushNeeds } from "../git.ts";
import { atMost, conceivable, type Context, likely, type Need, optional, presenting, required } from "../need.ts";
import { goreleaserNeeds, semanticReleaseNeeds } from "../releasers.ts";
import {
  calls,
  callsWithEnvironment,
  type Descriptions,
  OIDC,
  onPullRequests,
  PULL_REQUESTS,
  READ,
  WRITE,
} from "./description.ts";

function pushFrom(folder: string, context: Context): Need[] {
  return pushNeeds({ ...context, folder: posix.join(context.folder, folder) });
}

/** Actions that deploy, release, commit and merge. */
export const RELEASING: Descriptions = {
  "actions/configure-pages": calls(likely("pages: read"), optional("pages: write")),
  "actions/deploy-pages": ({ withToken }) => [...withToken(required("pages: write")), ...OIDC],
  "peaceiris/actions-gh-pages": ({ input, withToken }) =>
    input("deploy_key") ? [] : withToken(WRITE, input("personal_token")),
  "jamesives/github-pages-deploy-action": ({ input, withToken }) => (input("ssh-key") ? [] : withToken(WRITE)),
  "crazy-max/ghaction-github-pages": ({ withToken, context }) =>
    withToken(WRITE, context.env.GH_PAT ?? context.env.GITHUB_TOKEN),
  "chrnorm/deployment-action chrnorm/deployment-status bobheadxi/deployments": calls(required("deployments: write")),
  "cloudflare/wrangler-action cloudflare/pages-action": async ({ input, when, withToken, shell }) => [
    ...when("gitHubToken", withToken(likely("deployments: write"))),
    ...(await shell(input("preCommands"), input("postCommands"))),
  ],
  // On a pull request it creates a check before it deploys, and stops if that fails.
  "firebaseextended/action-hosting-deploy": ({ input, context }) => {
    const comments = input("disableComment") !== "true" && input("channelId") !== "live";
    const needs = [...required("checks: write"), ...(comments ? likely("pull-requests: write") : [])];
    const token = [input("repoToken"), context.env.GITHUB_TOKEN].findLast(Boolean) ?? "";
    return presenting(credentialOf(token), onPullRequests(context, needs));
  },
  "azure/static-web-apps-deploy": ({ when, withToken, context }) =>
    when("repo_token", withToken(onPullRequests(context, likely("pull-requests: write")))),
  "azure/k8s-deploy": calls(likely("actions: read")),

  // During version 2 its input, which is the job's token unless set, came to outrank the environment.
  "softprops/action-gh-release": ({ input, major, withToken, when, context: { env } }) => {
    const needs = [...WRITE, ...when("discussion_category_name", required("discussions: write"))];
    const mayIgnore = major !== 1 && !input("token") && holdsOtherSecret(env.GITHUB_TOKEN ?? "");
    return mayIgnore ? atMost("likely", needs) : withToken(needs, env.GITHUB_TOKEN);
  },
  "ncipollo/release-action": ({ withToken, when }) =>
    withToken([...WRITE, ...when("discussionCategory", likely("discussions: write"))]),
  "actions/create-release actions/upload-release-asset taiki-e/create-gh-release-action taiki-e/upload-rust-binary-action":
    callsWithEnvironment(WRITE),
  "svenstaro/upload-release-action mathieudutour/github-tag-action peter-evans/repository-dispatch": calls(WRITE),
  "marvinpinto/action-automatic-releases": calls(WRITE, likely("pull-requests: read")),
  "anothrnick/github-tag-action": callsWithEnvironment(likely("contents: write")),
  "tauri-apps/tauri-action": ({ input, withToken, context }) =>
    input("tagName") || input("releaseId") ? withToken(likely("contents: write"), context.env.GITHUB_TOKEN) : [],
  "helm/chart-releaser-action": ({ input, withToken, context }) =>
    input("install_only") === "true"
      ? []
      : withToken(atMost(input("skip_upload") ? "likely" : "required", WRITE), context.env.CR_TOKEN),
  "googleapis/release-please-action google-github-actions/release-please-action": calls(
    WRITE,
    PULL_REQUESTS,
    optional("issues: write"),
  ),
  // Before version 7 it also labels pull requests, if its settings file has rules for that.
  "release-drafter/release-drafter": ({ input, major = 6, withToken, context }) => {
    const labels = major < 7 && input("disable-autolabeler") !== "true";
    return withToken(
      [
        ...(input("disable-releaser") === "true" ? [] : WRITE),
        ...required("pull-requests: read"),
        ...optional("pull-requests: write"),
        ...(labels ? onPullRequests(context, likely("pull-requests: write")) : []),
      ],
      context.env.GITHUB_TOKEN,
    );
  },
  "release-drafter/release-drafter/autolabeler": callsWithEnvironment(READ, PULL_REQUESTS),
  "goreleaser/goreleaser-action": ({ input, context }) =>
    input("install-only") === "true" ? [] : goreleaserNeeds(input("args"), context),
  "changesets/action": async ({ input, withToken, context, shell }) => [
    ...withToken([...WRITE, ...PULL_REQUESTS], context.env.GITHUB_TOKEN),
    ...(await shell(...["publish", "publish-script"].map(input))),
  ],
  "cycjimmy/semantic-release-action": ({ context }) => semanticReleaseNeeds("", context),
  "python-semantic-release/python-semantic-release": ({ input, withToken }) => {
    const writes = input("no_operation_mode") !== "true" && input("push") !== "false";
    return withToken([...(writes ? WRITE : atMost("likely", WRITE)), ...conceivable("id-token: write")]);
  },

  "stefanzweifel/git-auto-commit-action": ({ context, input }) =>
    input("skip_push") === "true" ? [] : pushFrom(input("repository"), context),
  "endbug/add-and-commit": ({ context, input }) => (input("push") === "false" ? [] : pushFrom(input("cwd"), context)),
  "ad-m/github-push-action": ({ input, withToken }) => (input("ssh") === "true" ? [] : withToken(WRITE)),
  "r-lib/actions/pr-push": calls(WRITE, required("pull-requests: read")),
  "peter-evans/create-pull-request": ({ input, withToken, when }) => [
    ...(input("branch-token") ? presenting(credentialOf(input("branch-token")), WRITE) : withToken(WRITE)),
    ...withToken([...PULL_REQUESTS, ...when("labels", optional("issues: write"))]),
  ],
  "peter-evans/enable-pull-request-automerge": calls(WRITE, likely("pull-requests: write")),
  "pascalgn/automerge-action": callsWithEnvironment(WRITE, likely("pull-requests: write")),
  "fastify/github-action-merge-dependabot": ({ whenIs, withToken }) =>
    withToken([...PULL_REQUESTS, ...whenIs("approve-only", /^(false|)$/, WRITE)]),
};
