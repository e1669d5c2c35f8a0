import { atMost, likely, optional, required } from "../need.ts";
import { imagePushNeeds, npmPublishNeeds, signInToContainers } from "../registries.ts";
import { calls, type Descriptions, OIDC, oidcUnless, onEvents, READ, WRITE } from "./description.ts";

/** Actions that publish and sign packages and images, and that sign in to other services. */
export const PACKAGING: Descriptions = {
  "docker/login-action redhat-actions/podman-login azure/docker-login": ({ input, context }) =>
    signInToContainers(input("registry") || input("login-server"), input("password"), context),
  // Unless it is told of another registry, it signs in to GitHub's with the job's token.
  "ko-build/setup-ko": ({ context }) => {
    if (!context.env.KO_DOCKER_REPO) context.job.containers = "job";
    return [];
  },
  // It asks for the commit's date, and goes on without it.
  "docker/metadata-action": calls(optional("contents: read")),
  "docker/build-push-action docker/bake-action": ({ input, when, withToken, context }) => [
    // With no context of its own, it clones the repository.
    ...(input("context") || input("source") ? [] : withToken(READ)),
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
  // It pushes the tag with its own token, whatever the checkout stored.
  "rubygems/release-gem": ({ input, withToken }) => [
    ...(input("setup-trusted-publisher") === "false" ? atMost("likely", OIDC) : OIDC),
    ...withToken(likely("contents: write")),
  ],
  "actions/delete-package-versions": calls(required("packages: write")),

  "actions/attest actions/attest-build-provenance actions/attest-sbom": ({ when, withToken, context }) => [
    ...OIDC,
    ...withToken([...required("attestations: write"), ...optional("artifact-metadata: write")]),
    ...when("push-to-registry", atMost("likely", imagePushNeeds("", context))),
  ],
  // It attaches the list to the release of the event, or of the pushed tag if there is one.
  "anchore/sbom-action": ({ when, whenIs, withToken, context }) =>
    withToken([
      ...when("dependency-snapshot", WRITE),
      ...whenIs("upload-release-assets", /^(true|)$/, [
        ...onEvents(/^release$/, context, [...WRITE, ...likely("actions: read")]),
        ...(context.onTags ? likely("contents: write", "actions: read") : []),
      ]),
    ]),
  // It attaches the signatures to a release once that is published. Before version 3 it has to be asked to.
  "sigstore/gh-action-sigstore-python": (use) => {
    const attaches = use.major && use.major < 3 ? /^true$/ : /^(true|)$/;
    const upload = onEvents(/^release$/, use.context, likely("contents: write"));
    return [...oidcUnless("identity-token")(use), ...use.whenIs("release-signing-artifacts", attaches, upload)];
  },
  "advanced-security/maven-dependency-submission-action scalacenter/sbt-dependency-submission": calls(WRITE),

  "aws-actions/configure-aws-credentials": (use) => {
    const skips = use.input("force-skip-oidc") === "true" || use.input("role-chaining") === "true";
    return skips ? [] : use.when("role-to-assume", oidcUnless("aws-access-key-id", "web-identity-token-file")(use));
  },
  "google-github-actions/auth": oidcUnless("credentials_json"),
  "azure/login": (use) => (use.input("auth-type") === "IDENTITY" ? [] : oidcUnless("creds")(use)),
  "hashicorp/vault-action": (use) => use.whenIs("method", /^jwt$/, oidcUnless("jwtPrivateKey")(use)),
  "rust-lang/crates-io-auth-action nuget/login": oidcUnless(),
  "codecov/codecov-action codecov/test-results-action": ({ when }) => when("use_oidc", OIDC),
};
