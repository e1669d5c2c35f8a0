import { environmentCredential } from "./expressions.ts";
import { pushNeeds } from "./git.ts";
import { atMost, conceivable, type Context, likely, type Need, presenting, required } from "./need.ts";
import { imagePushNeeds, projectFiles } from "./registries.ts";

const SEMANTIC_RELEASE_FILES = [
  ".releaserc",
  ".releaserc.json",
  ".releaserc.yml",
  ".releaserc.yaml",
  ".releaserc.js",
  ".releaserc.cjs",
  "release.config.js",
  "release.config.cjs",
  "release.config.mjs",
];

function withEnvironmentToken(context: Context, needs: Need[]): Need[] {
  return presenting(environmentCredential(context.env) ?? "other", needs);
}

/** Its GitHub plugin comments on a release's issues and pull requests, unless settings say otherwise. */
export async function semanticReleaseNeeds(args: string, context: Context): Promise<Need[]> {
  const manifest = await projectFiles(["package.json"], context);
  const settings =
    (await projectFiles(SEMANTIC_RELEASE_FILES, context)) + (/"release"\s*:\s*\{[^]*/.exec(manifest) ?? "");
  const isPythons = /semantic-release.* (version|publish|changelog)\b/.test(args);
  const lacksPlugin = settings.includes("plugins") && !settings.includes("@semantic-release/github");
  const comments = isPythons || lacksPlugin ? conceivable : /successComment|extends/.test(settings) ? likely : required;
  const needs = [...required("contents: write"), ...comments("issues: write", "pull-requests: write")];
  return [
    ...withEnvironmentToken(context, /--dry-run|--noop|--print| -d\b/.test(args) ? atMost("likely", needs) : needs),
    ...conceivable("packages: write", "id-token: write"),
  ];
}

export function goreleaserNeeds(args: string, context: Context): Need[] {
  if (/--snapshot|\b(build|check|healthcheck)\b|--skip[= -]\S*publish/.test(args)) return [];
  return [
    ...withEnvironmentToken(context, [...required("contents: write"), ...conceivable("issues: write")]),
    ...atMost("likely", imagePushNeeds("", context)),
    ...conceivable("id-token: write"),
  ];
}

/** Tools that tag and push a version, and do more as their settings say. */
export function releaserNeeds(args: string, context: Context): Need[] {
  const mayNotPush = /dry-run|--no-(git|push)|from-(package|git)|^(cargo|nx)/.test(args);
  const push = args.startsWith("auto") ? [] : pushNeeds(context);
  const release = withEnvironmentToken(context, (args.startsWith("auto") ? required : likely)("contents: write"));
  return [
    ...atMost(mayNotPush ? "likely" : "required", [...push, ...release]),
    ...conceivable("id-token: write", "packages: write", "pull-requests: write", "issues: write"),
  ];
}
