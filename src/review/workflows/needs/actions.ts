import { commandNeeds } from "./commands.ts";
import { credentialOf, UNDECIDED, valueNamed } from "./expressions.ts";
import { type ActionUse, KNOWN_ACTIONS } from "./known-actions.ts";
import { atMost, type Context, type Need, presenting } from "./need.ts";
import { shellNeeds } from "./shell.ts";
import { isTokenless } from "./tokenless-actions.ts";

/** The inputs through which actions take a token for GitHub. */
const TOKEN_INPUTS = [
  "token",
  "github-token",
  "github_token",
  "repo-token",
  "repo_token",
  "githubToken",
  "access_token",
];

/** What a published action needs with these inputs. */
export async function actionNeeds(uses: string, inputs: Record<string, string>, context: Context): Promise<Need[]> {
  const [name = "", version = ""] = uses.split("@");
  const describe = KNOWN_ACTIONS.get(name.toLowerCase());
  if (!describe) return isTokenless(name.toLowerCase()) ? [] : [{ unknown: name }];

  const input = (key: string): string => valueNamed(inputs, key) ?? "";
  const given = TOKEN_INPUTS.map(input).find(Boolean);
  const use: ActionUse = {
    context,
    version,
    input,
    withToken: (needs, fallback) => {
      const token = given ?? fallback;
      return presenting(token ? credentialOf(token) : "job", needs);
    },
    when: (key, needs) => {
      if (/^(false|never|)$/i.test(input(key))) return [];
      return input(key) === UNDECIDED ? atMost("likely", needs) : needs;
    },
    shell: (key) => shellNeeds({ text: input(key), args: [] }, context, commandNeeds),
  };
  const isRehearsal = ["dry_run", "dry-run"].some((key) => input(key) === "true");
  return atMost(isRehearsal ? "conceivable" : "required", await describe(use));
}
