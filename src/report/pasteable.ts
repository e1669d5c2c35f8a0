// An input as something that a reader can paste: a request as a `curl` command, and a call as code.
import * as z from "zod";
import { quote } from "../ecosystems/shell.ts";
import { toMessage } from "../http/wire.ts";
import { PHRASES } from "../languages/dialects.ts";
import type { Call, Request } from "../model/action.ts";
import type { Language } from "../model/language.ts";
import type { Comparison } from "../model/oracle.ts";
import { Expressions, Unwritable } from "../oracle/emit/expressions.ts";

const Fields = z.record(z.string(), z.json());
const Values = z.array(z.json());

/** A record may come from anyone, and a user's own oracle stores what it likes. */
const Replay = z.union([
  z.object({
    kind: z.literal("http"),
    method: z.string(),
    path: Values,
    query: Fields,
    headers: Fields,
    cookies: Fields,
    encoding: z.enum(["none", "json", "form", "multipart", "text"]),
    body: z.json(),
  }),
  z.strictObject({
    kind: z.literal("call"),
    module: z.string(),
    steps: z.array(
      z.union([z.object({ get: z.string() }), z.object({ call: Values }), z.object({ construct: Values })]),
    ),
    env: z.strictObject({}).optional(),
  }),
]);

/** Only the sandbox can make these values. */
const NEEDS_SANDBOX = { http: /"\$fixtrial":"archive"/, call: /"\$fixtrial":"(?!undefined|stringable)/ };
const MAX_LENGTH = 2000;

/** Undefined for an input that needs the sandbox, or is too long to read. `language` is that of the alert. */
export function pasteable({ replay }: Comparison, language: Language | undefined): string | undefined {
  const { data: action } = Replay.safeParse(replay);
  if (!action || NEEDS_SANDBOX[action.kind].test(JSON.stringify(action))) return undefined;
  const text = action.kind === "http" ? asCurl(action as Request) : asCode(action as Call, language);
  return text && text.length <= MAX_LENGTH ? text : undefined;
}

function asCurl(request: Request): string | undefined {
  const message = toMessage(request);
  if (!message) return undefined;
  const { method, target, headers, body } = message;
  const bytes = body.toString("latin1");
  // curl takes a leading @ for a file's name, and a shell's word cannot hold every byte.
  const isPiped = /^@|[^ -~]/.test(bytes);
  const isPath = /^\/[^#]*$/.test(target);
  return [
    ...(isPiped ? [`printf -- ${quote(bytes.replace(/[^ -~]|[%\\]/g, octal))} |`] : []),
    "curl -i --path-as-is --globoff",
    ...(method === "GET" && !bytes ? [] : [method === "HEAD" ? "--head" : `-X ${quote(method)}`]),
    ...Object.entries(headers).map(([name, value]) => `-H ${quote(value ? `${name}: ${value}` : `${name};`)}`),
    ...(bytes ? [`--data-binary ${isPiped ? "@-" : quote(bytes)}`] : []),
    isPath ? `"http://localhost:$PORT"${quote(target)}` : `--request-target ${quote(target)} "http://localhost:$PORT"`,
  ].join(" ");
}

function octal(byte: string): string {
  return `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`;
}

function asCode(call: Call, language: Language | undefined): string | undefined {
  const dialect = language && PHRASES[language];
  if (!dialect) return undefined;
  const code = new Expressions(dialect);
  try {
    const calling = code.calling(call);
    const [[name, file] = ["", ""]] = code.modules;
    const loading = dialect.loading(name, file);
    return loading && `${loading}\n${calling}`;
  } catch (error) {
    if (error instanceof Unwritable) return undefined;
    throw error;
  }
}
