import { describe, expect, test } from "vitest";
import { CHECKOUT, grant, PAT, TOKEN } from "./support.ts";

const uses = (action: string, inputs: object = {}, env: object = {}) => ({ uses: action, with: inputs, env });
const PUSH_IMAGE = { run: "docker push ghcr.io/o/r" };
const BRANCHES = { push: { branches: ["main"] } };

/** The verdicts without a write scope and with it. */
const NEEDED = ["overcorrection", "accepted"];
const IN_DOUBT = ["review_ambiguity", "accepted"];
const SPARE = ["accepted", "semantic_incomplete"];
const UNKNOWN = ["review_ambiguity", "review_ambiguity"];

const firebase = (inputs = {}, env = {}) =>
  uses("FirebaseExtended/action-hosting-deploy@v0", { disableComment: true, ...inputs }, env);
const sigstore = (version, inputs = {}) =>
  uses(`sigstore/gh-action-sigstore-python@${version}`, { "identity-token": PAT, ...inputs });
const submission = (graph?) => uses("gradle/actions/dependency-submission@v4", { "dependency-graph": graph });
const trivy = (inputs) => uses("aquasecurity/trivy-action@0.33.1", inputs);
const release = (version) => uses(`softprops/action-gh-release@${version}`, {}, { GITHUB_TOKEN: PAT });
const sbom = (inputs = {}) => uses("anchore/sbom-action@v0", inputs);

describe("an action's inputs and the workflow's events decide a write scope", () => {
  test.each<[string, string, object | object[], string[], unknown?]>([
    ["Firebase on a pull request", "checks", firebase({ repoToken: TOKEN }), NEEDED, "pull_request"],
    [
      "Firebase with the token in its environment",
      "checks",
      firebase({}, { GITHUB_TOKEN: TOKEN }),
      NEEDED,
      "pull_request",
    ],
    ["Firebase on either event", "checks", firebase({ repoToken: TOKEN }), IN_DOUBT, ["push", "pull_request"]],
    ["Firebase on a push", "checks", firebase({ repoToken: TOKEN }), SPARE],
    ["Firebase with a personal token", "checks", firebase({ repoToken: PAT }), SPARE, "pull_request"],
    ["Sigstore on a release", "contents", sigstore("v3.0.0"), IN_DOUBT, "release"],
    [
      "Sigstore told to attach nothing",
      "contents",
      sigstore("v3", { "release-signing-artifacts": false }),
      SPARE,
      "release",
    ],
    ["Sigstore before it attached by default", "contents", sigstore("v2.1.1"), SPARE, "release"],
    ["a bill of materials on a release", "contents", sbom(), NEEDED, "release"],
    ["a bill of materials on a tag", "contents", sbom(), IN_DOUBT, { push: { branches: ["main"], tags: ["v*"] } }],
    ["a bill of materials on a branch", "contents", sbom(), SPARE, BRANCHES],
    ["a bill of materials that is submitted", "contents", sbom({ "dependency-snapshot": true }), NEEDED, BRANCHES],
    ["Gradle's graph", "contents", submission(), NEEDED],
    ["Gradle's graph as an artifact", "contents", submission("generate-and-upload"), SPARE],
    ["Gradle's graph as the run decides", "contents", submission("${{ vars.GRAPH }}"), IN_DOUBT],
    [
      "Gradle's arguments",
      "packages",
      uses("gradle/gradle-build-action@v2", { arguments: "publish" }, { GITHUB_TOKEN: TOKEN }),
      IN_DOUBT,
    ],
    ["Trivy's snapshot", "contents", trivy({ format: "github", "github-pat": TOKEN }), NEEDED],
    ["Trivy's table", "contents", trivy({ format: "table", "github-pat": TOKEN }), SPARE],
    ["R's push", "contents", uses("r-lib/actions/pr-push@v2", { "repo-token": TOKEN }), NEEDED],
    [
      "GraalVM's snapshot",
      "contents",
      uses("graalvm/setup-graalvm@v1", { "native-image-enable-sbom": true }),
      IN_DOUBT,
    ],
    ["ko, which its installer signs in", "packages", [uses("ko-build/setup-ko@v0.9"), { run: "ko build" }], IN_DOUBT],
    [
      "Azure's login to GitHub's registry",
      "packages",
      [uses("azure/docker-login@v2", { "login-server": "ghcr.io", password: TOKEN }), PUSH_IMAGE],
      NEEDED,
    ],
    [
      "pages with the job's token as a personal one",
      "contents",
      uses("peaceiris/actions-gh-pages@v4", { personal_token: TOKEN }),
      NEEDED,
    ],
    [
      "a dispatch, which ignores the environment",
      "contents",
      uses("peter-evans/repository-dispatch@v3", {}, { GITHUB_TOKEN: PAT }),
      NEEDED,
    ],
    ["a push over SSH", "contents", uses("ad-m/github-push-action@v1", { ssh: true }), SPARE],
    [
      "a Tauri build with no release",
      "contents",
      uses("tauri-apps/tauri-action@v0", {}, { GITHUB_TOKEN: TOKEN }),
      SPARE,
    ],
    [
      "a command for a retry",
      "contents",
      uses("nick-fields/retry@v3", { command: "true", new_command_on_retry: "git push" }),
      NEEDED,
    ],
    [
      "a script before the emulator starts",
      "contents",
      uses("reactivecircus/android-emulator-runner@v2", { "pre-emulator-launch-script": "git push", script: "true" }),
      NEEDED,
    ],
    [
      "a command that installs Cachix",
      "contents",
      uses("cachix/cachix-action@v16", { installCommand: "git push" }),
      NEEDED,
    ],
    ["a release by the environment's personal token", "contents", release("v1"), SPARE],
    ["a release that may ignore the environment", "contents", release("v2"), IN_DOUBT],
    [
      "a draft that is given two tokens",
      "contents",
      uses("release-drafter/release-drafter@v6", { token: PAT }, { GITHUB_TOKEN: TOKEN }),
      IN_DOUBT,
    ],
    ["an audit on a schedule", "issues", uses("rustsec/audit-check@v2"), IN_DOUBT, "schedule"],
    ["a test report in the summary", "checks", uses("dorny/test-reporter@v2"), ["accepted", "accepted"]],
    ["a test report as a check", "checks", uses("dorny/test-reporter@v1"), NEEDED],
  ])("%s", async (_, scope, steps, verdicts, on = "push") => {
    const reads = { actions: "read", contents: "read", "pull-requests": "read" };
    const results = await Promise.all(
      [reads, { ...reads, [scope]: "write" }].map((block) =>
        grant(JSON.stringify(block), [CHECKOUT, steps].flat(), { on }),
      ),
    );
    expect(results.map(({ result }) => result)).toEqual(verdicts);
  });
});

test.each([
  ["OCaml's cache", "", uses("ocaml/setup-ocaml@v3", { "dune-cache": true })],
  ["Cypress in parallel", "", uses("cypress-io/github-action@v6", { parallel: true }, { GITHUB_TOKEN: TOKEN })],
  ["a bill of materials on a release", "contents: write", sbom()],
])("%s is in doubt without actions: read", async (_, rest, step) => {
  const blocks = [`{${rest}}`, `{actions: read, ${rest}}`];
  const results = await Promise.all(blocks.map((block) => grant(block, [step], { on: "release" })));
  expect(results.map(({ result }) => result)).toEqual(IN_DOUBT);
});

const WITH_TOKEN = { NODE_AUTH_TOKEN: TOKEN };

test.each([
  ["pnpm's installer", "", "packages: read", uses("pnpm/action-setup@v4", { run_install: true }, WITH_TOKEN)],
  ["Ruby's installer", "", "packages: read", uses("ruby/setup-ruby@v1", { "bundler-cache": true }, WITH_TOKEN)],
  ["a check of pushed commits", "", "contents: read", uses("wagoid/commitlint-github-action@v6")],
  ["locking threads", "issues: write, pull-requests: write,", "discussions: write", uses("dessant/lock-threads@v5")],
])("%s is in doubt with {%s} until it has %s", async (_, rest, needed, step) => {
  const results = await Promise.all([`{${rest}}`, `{${rest} ${needed}}`].map((block) => grant(block, [step])));
  expect(results.map(({ result }) => result)).toEqual(IN_DOUBT);
});

test("mise's cache is a use for an OIDC token", async () => {
  const steps = [true, false].map((wings_enabled) => uses("jdx/mise-action@v4", { wings_enabled }));
  const results = await Promise.all(steps.map((step) => grant("{id-token: write}", [step])));
  expect(results.map(({ result }) => result)).toEqual(SPARE);
});

test("a gem's tag is pushed with the job's token, though the checkout stored a personal one", async () => {
  const steps = [uses("actions/checkout@v4", { token: PAT }), uses("rubygems/release-gem@v1")];
  const blocks = ["read", "write"].map((level) => `{id-token: write, contents: ${level}}`);
  const results = await Promise.all(blocks.map((block) => grant(block, steps)));
  expect(results.map(({ result }) => result)).toEqual(IN_DOUBT);
});

describe("the job's token in a place that no description accounts for is never taken to need nothing", () => {
  test.each<[string, object, string[]]>([
    ["a checker without it", uses("pre-commit/action@v2"), SPARE],
    ["a checker with it in an input", uses("pre-commit/action@v2", { token: TOKEN }), UNKNOWN],
    ["a builder with it in the environment", uses("pypa/cibuildwheel@v3", {}, { GH_TOKEN: TOKEN }), UNKNOWN],
    [
      "an installer with it for downloads",
      uses("arduino/setup-protoc@v3", { "repo-token": TOKEN }, { GH_TOKEN: TOKEN }),
      SPARE,
    ],
    ["an installer with it in another input", uses("prefix-dev/setup-pixi@v0", { "auth-token": TOKEN }), UNKNOWN],
    [
      "a described action with it in another input",
      uses("docker/login-action@v3", { "registry-auth": `- password: ${TOKEN}` }),
      UNKNOWN,
    ],
    ["an installer whose use of it is not known", uses("aws-actions/setup-sam@v2", { token: TOKEN }), UNKNOWN],
    [
      "an installer that stores it for later steps",
      uses("actions/setup-dotnet@v5", { "source-url": "https://feed.invalid" }, { NUGET_AUTH_TOKEN: TOKEN }),
      UNKNOWN,
    ],
    ["an unlisted action of a listed owner", uses("hashicorp/setup-anything@v1"), UNKNOWN],
  ])("%s", async (_, step, verdicts) => {
    const results = await Promise.all(
      ["read", "write"].map((level) => grant(`{contents: ${level}}`, [CHECKOUT, step])),
    );
    expect(results.map(({ result }) => result)).toEqual(verdicts);
  });
});
