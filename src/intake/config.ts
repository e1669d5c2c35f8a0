import * as z from "zod";
import { InputError } from "../model/errors.ts";
import type { Snapshot } from "../model/fix.ts";
import { OwnOracle, Recipe, ServiceName, shellCommand } from "./recipe.ts";
import { parseYaml } from "./yaml-file.ts";

export const CONFIG_FILES = ["fixtrial.yml", "fixtrial.yaml"];
const MAX_CHARACTERS = 256 * 1024;

const CI_AND_CODE_OWNERS = [
  ".github/workflows/**",
  ".github/actions/**",
  ".gitlab-ci.yml",
  ".gitlab/ci/**",
  ".circleci/**",
  ".buildkite/**",
  ".ci/**",
  ".travis.yml",
  ".drone.yml",
  "azure-pipelines.yml",
  "bitbucket-pipelines.yml",
  "**/Jenkinsfile",
  "**/CODEOWNERS",
];

const glob = z
  .string()
  .min(1, "a pattern cannot be empty")
  .regex(/^(?!!)/, "a pattern that starts with ! would forbid nearly every file, so list only what is forbidden")
  // People write paths as in .gitignore and CODEOWNERS, and a pattern that never matched would forbid nothing.
  .overwrite((pattern) => pattern.replace(/^\.?\//, "").replace(/\/$|(?<=^[^*]*[^*/])$/, "/**"));

export const Config = z.strictObject({
  forbidden_paths: z
    .array(glob)
    .default(CI_AND_CODE_OWNERS)
    .describe(
      "Globs, from the repository's root, of the files that no fix may change. A folder means all in it, and there is no negation. A list replaces the default: CI and code owners.",
    ),
  scanner: shellCommand
    .optional()
    .describe(
      "A shell command that prints SARIF. It runs offline on both revisions, to see whether the alert closed and new ones opened. Its exit code is ignored.",
    ),
  commands: z
    .strictObject({
      install: shellCommand
        .optional()
        .describe(
          "Installs the dependencies. It has the network, so it runs once, on base, and the folders that it adds serve both revisions.",
        ),
      build: shellCommand.optional().describe("Builds the project."),
      test: shellCommand.optional().describe("Runs the tests."),
    })
    .default({})
    .describe(
      "Shell commands that replace the detected ones. They run in the repository's root, and can use the programs that they name from your PATH.",
    ),
  services: z
    .array(ServiceName)
    .optional()
    .describe(
      "Throw-away servers for the tests and the service. By default, those that the dependencies call for; an empty list starts none.",
    ),
  service: Recipe.default({}).describe("How to prepare, start and use the project's service."),
  oracle: z
    .union([OwnOracle, z.array(OwnOracle)])
    .optional()
    .describe(
      "Commands of your own that say whether the weakness is open and whether ordinary use works. Each has five minutes.",
    ),
  intended_changes: z
    .array(z.string().min(1))
    .default([])
    .describe(
      "Inputs, as a report writes them, that a fix may refuse or answer otherwise. Each covers every input that takes the same branch of the fix.",
    ),
  access_policy: z
    .string()
    .min(1)
    .optional()
    .describe(
      "The access policy's path, from the repository's root. By default, the one nearest to the alert with policy, access or matrix in its name.",
    ),
  pure_function: z
    .string()
    .regex(/.:[^:]+$/, "write FILE:NAME, as in src/access.py:can_read")
    .optional()
    .describe("FILE:NAME of the one function that fixtrial fix may rewrite, and only as a pure function."),
  memory: z
    .strictObject({
      enabled: z.boolean().default(true).describe("Whether reports say what a fix would teach an agent with memory."),
      expiry_days: z
        .int()
        .min(1)
        .max(3650)
        .default(90)
        .describe("How long the agent keeps a fact that it does not use."),
    })
    .prefault({})
    .describe("The memory of the agents that work on the repository."),
  action_scopes: z
    .record(z.string(), z.record(z.string(), z.enum(["read", "write"])))
    .default({})
    .describe(
      "The token scopes that an action needs, by the action's name, or by a remote workflow's or a script's path. An empty map means none. It outranks what is built in.",
    ),
});
export type Config = z.infer<typeof Config>;

/** For editors. Keys that have a default are optional in it. */
export function configSchema(): object {
  return { ...z.toJSONSchema(Config, { io: "input", target: "draft-7" }), title: "fixtrial.yml" };
}

/** Always pass the base revision: a fix must not choose the rules that it is judged by. */
export async function readConfig(base: Pick<Snapshot, "read">): Promise<Config> {
  const texts = await Promise.all(CONFIG_FILES.map(async (file) => ({ file, text: await base.read(file) })));
  const [found, second] = texts.filter(({ text }) => text !== undefined);
  if (found?.text === undefined) return Config.parse({});
  if (second) throw new InputError(`The base revision has both ${found.file} and ${second.file}. Keep one.`);
  if (found.text.length > MAX_CHARACTERS)
    throw new InputError(`${found.file} is over the limit of 256 KB. Shorten it.`);
  const config = await parseYaml(found.file, found.text, Config);
  const { openapi } = config.service;
  if (openapi !== undefined && (await base.read(openapi)) === undefined) {
    throw new InputError(
      `${found.file}: service.openapi names ${openapi}, which the base revision lacks. Give its path from the repository's root.`,
    );
  }
  return config;
}
