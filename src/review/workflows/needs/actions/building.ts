import { posix } from "node:path";
import { credentialOf, holdsJobToken } from "../expressions.ts";
import { atMost, conceivable, likely, type Need, presenting, required } from "../need.ts";
import { trustedPublishingNeeds } from "../registries.ts";
import { scriptNeeds } from "../source.ts";
import { type ActionUse, calls, type Descriptions, OIDC, onPullRequests, READ, WRITE } from "./description.ts";

function checkout({ input, context: { job }, withToken }: ActionUse): Need[] {
  const credential = input("ssh-key") ? "other" : input("token") ? credentialOf(input("token")) : "job";
  if (input("persist-credentials") !== "false") job.clones[posix.join(input("path"), ".")] = credential;
  return input("ssh-key") ? [] : withToken(READ);
}

function gradleReports({ when, withToken, context }: ActionUse): Need[] {
  return when("add-job-summary-as-pr-comment", withToken(onPullRequests(context, likely("pull-requests: write"))));
}

/** Actions that fetch code, set up tools and run commands. */
export const BUILDING: Descriptions = {
  "actions/checkout": checkout,
  "golang/govulncheck-action": (use) => (use.input("repo-checkout") === "false" ? [] : checkout(use)),
  "r-lib/actions/pr-fetch": calls(READ, required("pull-requests: read")),
  "actions/download-artifact": ({ when, withToken }) => when("github-token", withToken(required("actions: read"))),
  "dawidd6/action-download-artifact": ({ when, withToken }) =>
    withToken([...required("actions: read"), ...when("pr", required("pull-requests: read"))]),

  "actions/setup-node": ({ input, context }) => {
    context.job.npmRegistry = input("registry-url");
    return [];
  },
  // It writes the token into NuGet's settings, where any later restore or push finds it.
  "actions/setup-dotnet": ({ when, context }) =>
    holdsJobToken(context.env.NUGET_AUTH_TOKEN ?? "") ? when("source-url", [{ unknown: "actions/setup-dotnet" }]) : [],
  "pnpm/action-setup": ({ input, shell }) =>
    /^(|false|null)$/.test(input("run_install")) ? [] : shell("pnpm install"),
  "ruby/setup-ruby": async ({ when, shell }) => when("bundler-cache", await shell("bundle install")),
  "jdx/mise-action": ({ when }) => when("wings_enabled", likely("id-token: write")),
  // It signs in to pub.dev whenever the job may ask for an OIDC token.
  "dart-lang/setup-dart": () => conceivable("id-token: write"),
  "graalvm/setup-graalvm": ({ when, withToken, context }) =>
    withToken([
      ...when("native-image-pr-reports", onPullRequests(context, likely("pull-requests: write"))),
      ...when("native-image-enable-sbom", likely("contents: write")),
    ]),
  // It counts the run's jobs to share the cache's size among them.
  "ocaml/setup-ocaml": ({ when, withToken }) => when("dune-cache", withToken(likely("actions: read"))),
  "step-security/harden-runner": ({ when }) => when("policy", likely("id-token: write")),
  "gradle/actions/setup-gradle gradle/gradle-build-action": async (use) => [
    ...use.withToken(use.whenIs("dependency-graph", /submit/, WRITE)),
    ...gradleReports(use),
    ...(use.input("arguments") ? await use.shell(`gradle ${use.input("arguments").replace(/\s+/g, " ")}`) : []),
  ],
  "gradle/actions/dependency-submission": (use) => [
    ...use.withToken(use.whenIs("dependency-graph", /submit|^$/, WRITE)),
    ...gradleReports(use),
  ],

  "actions/github-script": async ({ input, context, withToken }) => {
    const { api, launched } = await scriptNeeds(input("script"), context);
    return [...withToken(api), ...launched, ...(input("script").includes("getIDToken") ? OIDC : [])];
  },
  "nick-fields/retry": ({ input, shell }) =>
    shell(...["command", "on_retry_command", "new_command_on_retry"].map(input)),
  // With the token in its environment, it asks for the run so as to name a parallel build.
  "cypress-io/github-action": async ({ input, when, shell, context }) => [
    ...presenting(credentialOf(context.env.GITHUB_TOKEN ?? ""), [
      ...when("parallel", likely("actions: read")),
      ...when("group", likely("actions: read")),
    ]),
    ...(await shell(...["install-command", "build", "start", "command"].map(input))),
  ],
  "reactivecircus/android-emulator-runner": ({ input, shell }) =>
    shell(...["pre-emulator-launch-script", "script"].map(input)),
  "cachix/cachix-action": ({ input, shell }) => shell(input("installCommand")),
  "coactions/setup-xvfb": ({ input, shell }) => shell(input("run")),
  "actions-rs/cargo": ({ input, shell }) => shell(`cargo ${input("command")} ${input("args")}`),
  "pyo3/maturin-action": ({ input, whenIs, context }) =>
    whenIs("command", /^(publish|upload)$/, atMost("likely", trustedPublishingNeeds(input("args"), context))),
  // From version 3 it starts Copilot's own program.
  "actions/ai-inference": ({ major, input, withToken }) =>
    major && major < 3 && input("provider") !== "copilot"
      ? withToken(required("models: read"))
      : [{ unknown: "actions/ai-inference" }],
};
