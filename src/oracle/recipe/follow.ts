import { OPENAPI_FILE } from "../../http/openapi.ts";
import type { Value } from "../../model/action.ts";
import { messageOf } from "../../model/errors.ts";
import { isTestFile } from "../../model/language.ts";
import type { OracleGap } from "../../model/oracle.ts";
import { asksForLogin } from "../../model/trace.ts";
import * as gaps from "../gaps.ts";
import { worked } from "../preserve/answers.ts";
import type { OraclePlan } from "../plan.ts";
import { ENDS_SESSION, type Visitor } from "../discover/visitor.ts";
import { inFull, requestOf } from "./examples.ts";
import { type Example, openApiExamples } from "../../http/openapi-examples.ts";
import { logIn } from "./log-in.ts";

const ORIGIN = "listed in fixtrial.yml";
const MAX = { documents: 3, characters: 5_000_000, examples: 80 };

/** Logs in and sends the recipe's requests, then the OpenAPI examples. Gives what does not work as the recipe says. */
export async function followRecipe(visitor: Visitor): Promise<OracleGap[]> {
  const { plan } = visitor.explorer;
  const { login = [], requests = [], openapi } = plan.recipe;
  const { session, failed } = await logIn(visitor, [login].flat().map(inFull), ORIGIN, "established");
  if (failed) return [gaps.recipeFails("login", failed, plan)];
  const found: OracleGap[] = [];
  for (const request of requests) {
    const tried = await visitor.visit(
      requestOf(request, await session.valuesFor(inFull(request))),
      ORIGIN,
      "established",
    );
    if (tried.input.reply) session.remember(tried.input.reply);
    const refused = asksForLogin(tried.trace.replies[0]);
    if (refused || !worked(tried.trace)) found.push(gaps.recipeFails(refused ? "session" : "requests", tried, plan));
  }

  const unnamed = plan.project.files.filter((file) => OPENAPI_FILE.test(file) && !isTestFile(file));
  for (const file of openapi === undefined ? unnamed.slice(0, MAX.documents) : [openapi]) {
    const examples = await examplesIn(file, plan).catch(messageOf);
    if (typeof examples !== "string")
      for (const { request, vouched } of examples)
        await visitor.visit(request, `shown in ${file}`, vouched ? "established" : "guessed");
    else if (openapi !== undefined) found.push(gaps.unreadableOpenApi(file, examples));
  }
  return found.slice(0, 1);
}

/** Logins come first, and of a large document the operations whose words the alerts' code has. */
async function examplesIn(file: string, { fix, project, trials }: OraclePlan): Promise<Example[]> {
  const text = (await fix.base.read(file)) ?? "";
  if (text.length > MAX.characters) throw new Error("it is over the limit of 5 MB");
  const { parse } = await import("yaml");
  const examples = openApiExamples(parse(text, { merge: true, logLevel: "error" }) as Value);
  if (examples.length === 0) throw new Error("it has no operations");

  const files = trials.flatMap(({ target }) => target?.flow.files.slice(0, 4) ?? []);
  const code = files.map((source) => project.sources.get(source)).join();
  const pathOf = ({ request }: Example): string[] => request.path.map(String);
  const rank = (example: Example): number =>
    /log-?in|sign-?in|session|token/i.test(pathOf(example).join())
      ? 2
      : pathOf(example).filter((segment) => code.includes(`/${segment}`)).length / (pathOf(example).length + 1);
  return examples
    .filter((example) => !ENDS_SESSION.test(pathOf(example).join()))
    .sort((a, b) => rank(b) - rank(a))
    .slice(0, MAX.examples);
}
