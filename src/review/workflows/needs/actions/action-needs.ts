import { posix } from "node:path";
import { commandNeeds } from "../commands.ts";
import { credentialOf, holdsJobToken, isHandedToken, UNDECIDED, UNKNOWN, valueNamed } from "../expressions.ts";
import { atMost, type Context, type Need, presenting } from "../need.ts";
import { shellNeeds } from "../shell.ts";
import { BUILDING } from "./building.ts";
import { CHECKING } from "./checking.ts";
import type { ActionUse, Description } from "./description.ts";
import { PACKAGING } from "./packaging.ts";
import { RELEASING } from "./releasing.ts";
import { isInstaller, isTokenless } from "./scopeless.ts";
import { TRIAGING } from "./triaging.ts";

/** The inputs through which actions take a token for GitHub. */
const TOKEN_INPUTS = [
  "token",
  "github-token",
  "github_token",
  "repo-token",
  "repo_token",
  "githubtoken",
  "access_token",
];

const DESCRIBED = new Map(
  [BUILDING, CHECKING, PACKAGING, RELEASING, TRIAGING]
    .flatMap((descriptions) => Object.entries(descriptions))
    .flatMap(([names, describe]) => names.split(" ").map((name): [string, Description] => [name, describe])),
);

/** What a published action needs with these inputs. A token in a place that nothing here accounts for makes that unknown. */
export async function actionNeeds(uses: string, inputs: Record<string, string>, context: Context): Promise<Need[]> {
  const [name = "", version = ""] = uses.split("@");
  const key = name.toLowerCase();
  const unknown = [{ unknown: name }];
  const describe = DESCRIBED.get(key) ?? (isInstaller(key) ? () => [] : undefined);
  if (!describe) return isTokenless(key) && !isHandedToken(Object.values(inputs), context) ? [] : unknown;

  const read = new Set(TOKEN_INPUTS);
  const input = (wanted: string): string => {
    read.add(wanted.toLowerCase());
    return valueNamed(inputs, wanted) ?? "";
  };
  const needs = await describe(useOf(input, version, context));
  const strays = Object.entries(inputs).some(([each, value]) => !read.has(each.toLowerCase()) && holdsJobToken(value));
  const isRehearsal = ["dry_run", "dry-run"].some((each) => input(each) === "true");
  return [...atMost(isRehearsal ? "conceivable" : "required", needs), ...(strays ? unknown : [])];
}

function useOf(input: ActionUse["input"], version: string, context: Context): ActionUse {
  const major = /^v?(\d{1,3})(\.|$)/.exec(version)?.[1];
  return {
    context,
    major: major === undefined ? undefined : Number(major),
    input,
    withToken: (needs, fallback) => {
      const tokens = [TOKEN_INPUTS.map(input).find(Boolean), fallback];
      const [credential = "job", other = credential] = tokens.flatMap((token) => (token ? credentialOf(token) : []));
      // Which of two tokens wins differs between actions, and between an action's versions.
      return presenting(credential === other ? credential : "maybe", needs);
    },
    when: (name, needs) => {
      if (/^(false|never|)$/i.test(input(name))) return [];
      return input(name) === UNDECIDED ? atMost("likely", needs) : needs;
    },
    whenIs: (name, value, needs) => {
      if (input(name).includes(UNKNOWN)) return atMost("likely", needs);
      return value.test(input(name).toLowerCase()) ? needs : [];
    },
    shell: async (...scripts) => {
      const inFolder = { ...context, folder: posix.join(context.folder, input("working-directory")) };
      const needs: Need[] = [];
      for (const text of scripts) needs.push(...(await shellNeeds({ text, args: [] }, inFolder, commandNeeds)));
      return needs;
    },
  };
}
