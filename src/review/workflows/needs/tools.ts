import { operands, optionValues } from "./arguments.ts";
import { holdsJobToken, holdsOtherSecret } from "./expressions.ts";
import { pushNeeds } from "./git.ts";
import { atMost, conceivable, type Context, type Need, presenting, required } from "./need.ts";
import {
  imagePushNeeds,
  npmPublishNeeds,
  packagePublishNeeds,
  signInToContainers,
  trustedPublishingNeeds,
} from "./registries.ts";
import { goreleaserNeeds, releaserNeeds, semanticReleaseNeeds } from "./releasers.ts";

interface Invocation {
  /** The whole command, joined by spaces. */
  line: string;
  args: string[];
  input: string;
  context: Context;
}

/** Programs that leave the job's token alone, even when it is in their environment. */
const INDIFFERENT = new Set(
  `: [ [[ alias apk apt apt-get awk base64 basename bc break brew cat cd chmod choco chown cmp command continue cp curl cut date
  df diff dirname du echo exit false file find getopts grep gzip head hostname id jq kill ln ls mkdir mktemp mv popd printenv
  printf pushd pwd realpath return rm rmdir rsync scp sed seq set sha256sum shasum shift shopt sleep sort ssh stat tail tar tee
  test touch tr trap tree true type umask uname uniq unset unzip wait wc which xcode-select xcodebuild xz yq zip
  actionlint astro behave biome black build cargo clang cmake codespell composer corepack coverage ctest dotnet eslint flake8
  flutter gcc go gofmt golangci-lint gradle gradlew hadolint hugo isort jekyll jest markdownlint mocha mvn mvnw mypy next ng
  ninja nox phpunit pip pip3 playwright poetry pre-commit prettier pylint pytest rollup rspec rubocop ruff rustup shellcheck
  sonar-scanner sphinx-build tox tsc tsup twine unittest uv venv vite vitest webpack yamllint
  aws az docker firebase flyctl gcloud helm kubectl mkdocs netlify podman terraform vercel wrangler`.split(/\s+/),
);

/** Command lines, and what they need. The first that fits counts. */
const TOOLS: [RegExp, (invocation: Invocation) => Need[] | Promise<Need[]>][] = [
  [
    /^(docker|podman|buildah|oras|skopeo|crane auth|helm registry) login/,
    ({ line, input, context }) => signInToContainers(line, `${line} ${input}`, context),
  ],
  [
    /^(docker|podman|buildah|oras|helm|crane)( image| manifest| compose)? push/,
    ({ args, context }) => imagePushNeeds(operands(args.slice(args.indexOf("push") + 1)).join(" "), context),
  ],
  [
    /^docker (buildx |build ).*(--push|push=true|imagetools create)|^docker buildx imagetools create/,
    ({ args, context }) => imagePushNeeds(optionValues(args, "-t", "--tag").join(" "), context),
  ],
  [
    /^(docker|podman) (pull|run).* ghcr\.io/,
    ({ context }) => presenting(context.job.containers ?? "other", required("packages: read")),
  ],
  [
    /^(ko (build|publish)|skopeo copy|crane (copy|cp|tag))/,
    ({ context }) => atMost("likely", imagePushNeeds("", context)),
  ],
  [
    /^cosign (sign|attest)/,
    ({ line, context }) => [
      ...(line.includes("--key") ? [] : required("id-token: write")),
      ...(line.includes("-blob") ? [] : atMost("likely", imagePushNeeds("", context))),
    ],
  ],
  [
    /^(npm|pnpm|yarn|bun|changeset) (?!(.* )?run )(.* )?publish( |$)/,
    ({ line, context }) => npmPublishNeeds(line, context),
  ],

  [/^(jsr|deno) publish(?!.*--(token|dry-run))/, () => required("id-token: write")],
  [/^uv publish/, ({ line, context }) => trustedPublishingNeeds(line, context)],
  [/^mvnw? .*release:prepare/, ({ context }) => [...pushNeeds(context), ...conceivable("packages: write")]],
  [
    /^(mvnw? .*\bdeploy\b|gradlew? .*\bpublish(?!ToMavenLocal|Plugins)|(dotnet )?nuget push|gem push)/,
    ({ line, context }) => packagePublishNeeds(line, context),
  ],
  [/^gradlew? (.* )?release( |$)/, ({ context }) => atMost("likely", pushNeeds(context))],
  [
    /^(mvnw?|gradlew?) .*(jib|release|[dD]ocker|[iI]mage|[pP]ush)/,
    () => conceivable("contents: write", "packages: write"),
  ],
  [
    /^(mkdocs gh-deploy|gh-pages|ngh|docusaurus deploy|(mike|ghp-import) .*(--push|-\w*p\b))/,
    ({ line, context }) =>
      pushNeeds(context, holdsJobToken(line) ? "job" : holdsOtherSecret(line) ? "other" : undefined),
  ],
  [/^(multi-)?semantic-release/, ({ line, context }) => semanticReleaseNeeds(line, context)],
  [
    /^(release-it|lerna (publish|version)|cargo release|nx release|auto shipit)/,
    ({ line, context }) => releaserNeeds(line, context),
  ],
  [/^goreleaser/, ({ line, context }) => goreleaserNeeds(line, context)],
  [
    /^(npm|pnpm|yarn|bun|bundle|gem)( (ci|i|install|add|audit|config|cache|pack|version|view|ls|outdated|update|build|-v|--version|--frozen-lockfile|--immutable)\b|$)/,
    () => [],
  ],
  [/^(node|python[\d.]*|java|ruby) (--version|-v|-V|--test)/, () => []],
];

/** What a well-known program needs; undefined for any other. */
export async function toolNeeds(argv: string[], context: Context, input: string): Promise<Need[] | undefined> {
  const [program = "", ...args] = argv;
  const line = argv.join(" ");
  const read = TOOLS.find(([pattern]) => pattern.test(line))?.[1];
  if (read) return read({ line, args, input, context });
  // These run whatever the project gives them.
  if (/^(go|cargo|dotnet) run/.test(line)) return undefined;
  return INDIFFERENT.has(program) ? [] : undefined;
}
