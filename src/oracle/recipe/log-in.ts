import { Login, type WrittenRequest } from "../../http/login.ts";
import { parseRequest } from "../../http/requests.ts";
import type { Request } from "../../model/action.ts";
import { asksForLogin, succeeded } from "../../model/trace.ts";
import { elementsOf } from "../../weaknesses/effects/html.ts";
import { distinct } from "../../weaknesses/grammar/text.ts";
import { Visitor } from "../discover/visitor.ts";
import type { Standing } from "../inputs/input.ts";
import { Explorer, type Tried } from "../search/explorer.ts";
import { inFull, requestOf } from "./examples.ts";
import { loginFor } from "./suggest.ts";

const MAX_ATTEMPTS = 16;
const ABOUT_PASSWORDS = /passw|\bpwd\b|hash(Sync)?\(|credential/i;
/** A user's name stands this many lines before its password at most. */
const LINES_APART = 2;
const PASSWORD_FIELD = /pass|pwd/i;
const ORIGIN = "a login with the repository's example credentials";

/** Sends the steps of a login, so that the visitor keeps what they hand out. Gives the step that failed, if one does. */
export async function logIn(
  visitor: Visitor,
  steps: WrittenRequest[],
  origin: string,
  standing: Standing,
): Promise<{ session: Login<WrittenRequest>; failed?: Tried }> {
  let latest: Tried | undefined;
  const session = new Login(steps, {
    async send(step, values, isRedirect) {
      const request = requestOf(step, values);
      const tried = await (isRedirect
        ? visitor.visit(request, "pointed to by the login")
        : visitor.visit(request, origin, standing));
      if (!isRedirect) latest = tried;
      return tried.input.reply;
    },
  });
  visitor.loggedIn ||= steps.length > 0;
  for (const step of steps) {
    await session.perform(step);
    if (latest && !succeeded(latest.trace)) return { session, failed: latest };
  }
  return { session };
}

/** Tries the service's own login with each user that the repository shows, until the refused request is let in. */
export async function logInAsExample(visitor: Visitor, refused: Tried): Promise<boolean> {
  const { explorer } = visitor;
  const stepsFor = await loginOf(visitor, refused);
  for (const [user, password] of exampleCredentials(explorer).slice(0, MAX_ATTEMPTS)) {
    // A failed attempt must not become part of every later input's set-up.
    const stranger = new Visitor(explorer);
    if ((await logIn(stranger, stepsFor(user, password), ORIGIN, "guessed")).failed) continue;
    const { trace } = await stranger.visit({ ...(refused.input.action as Request), cookies: {} }, refused.input.origin);
    if (!asksForLogin(trace.replies[0]))
      return !(await logIn(visitor, stepsFor(user, password), ORIGIN, "plausible")).failed;
  }
  return false;
}

/** The form on the page that a refusal leads to, or else the login route in the source. */
async function loginOf(
  visitor: Visitor,
  { input }: Tried,
): Promise<(user: string, password: string) => WrittenRequest[]> {
  const written = inFull([loginFor(visitor.explorer.plan.project) ?? []].flat()[0] ?? "POST /login");
  const location = URL.parse(input.reply?.headers.location ?? written.request.replace("POST ", ""), "http://localhost");
  const page = await new Visitor(visitor.explorer).visit(parseRequest("GET", location?.pathname ?? "/"), ORIGIN);
  const elements = elementsOf(page.input.reply?.text ?? "").map(
    ({ tagName, attrs }): Record<string, string> => ({
      ...Object.fromEntries(attrs.map(({ name, value }) => [name, value])),
      tagName,
    }),
  );
  const inputs = elements.filter(({ tagName, name }) => tagName === "input" && name);
  if (!inputs.some(({ type }) => type === "password")) {
    const encoding = written.form ? "form" : "json";
    const names = Object.keys(Object(written[encoding]));
    return (user, password) => [
      {
        ...written,
        [encoding]: Object.fromEntries(names.map((name) => [name, PASSWORD_FIELD.test(name) ? password : user])),
      },
    ];
  }
  const action = elements.find(({ tagName }) => tagName === "form")?.action || location?.pathname;
  return (user, password) => {
    const valueOf = ({ type, name, value = "" }: Record<string, string>): string =>
      ({ password, hidden: `{{${name}}}`, submit: value, checkbox: value })[type ?? ""] ?? user;
    const form = Object.fromEntries(inputs.map((input) => [input.name, valueOf(input)]));
    return [{ request: `GET ${location?.pathname}` }, { request: `POST ${action}`, form }];
  };
}

/** Each value near the mention of a password, with each value before it as the user. The nearest pairs come first. */
function exampleCredentials({ plan: { project }, groups }: Explorer): [user: string, password: string][] {
  const shipped = groups
    .filter(({ name }) => PASSWORD_FIELD.test(name))
    .flatMap(({ origin, values: [password = ""] }) =>
      groups
        .filter((other) => other.origin === origin && /user|login|mail|^name$/i.test(other.name))
        .map(({ values: [user = ""] }): [string, string] => [user, password]),
    );
  const written = [project.docs, project.data, project.sources, project.tests]
    .flatMap((texts) => [...texts.values()])
    .flatMap((text) =>
      text
        .split("\n")
        .flatMap((line, index, lines) =>
          ABOUT_PASSWORDS.test(line)
            ? [valuesIn(lines.slice(Math.max(0, index - LINES_APART), index + 1).join("\n"))]
            : [],
        ),
    );
  const apart = (distance: number): [string, string][] =>
    written.flatMap((values) =>
      values
        .slice(distance)
        .map((password, at): [string, string] => [values[at] ?? "", password])
        .reverse(),
    );
  return distinct([...shipped, ...apart(1), ...apart(2)]);
}

/** Code spans, quoted texts that are no keys, and the values of variables. */
function valuesIn(text: string): string[] {
  const found = text.matchAll(/(["'`])([^"'`\s]{3,60})\1(?!\s*:)|^[A-Z_]+=([^"'\s]+)/gm);
  return [...found]
    .map((match) => match[2] ?? match[3] ?? "")
    .filter((value) => !/^\.{0,2}\/|^(password|username|email)$/i.test(value));
}
