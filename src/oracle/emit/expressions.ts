import { posix as path } from "node:path";
import { type Action, asSpecial, type Call, isRecord, type Request, type Value } from "../../model/action.ts";
import { toMessage } from "../../http/wire.ts";
import type { Phrases } from "../../languages/dialect.ts";

/** The input holds something that a test cannot make. */
export class Unwritable extends Error {}

/** Shorter values also occur by chance. */
const TOKEN_LENGTH = 12;

/** Writes inputs as source text, with the test's own folders, ports and tokens in place of the search's. */
export class Expressions {
  readonly modules = new Map<string, string>();
  /** The names of the cookies that the service has set. */
  readonly jar = new Set<string>();
  readonly #dialect: Phrases;
  readonly #replacements = new Map<string, string>();

  constructor(dialect: Phrases) {
    this.#dialect = dialect;
  }

  replace(text: string, expression: string): void {
    this.#replacements.set(text, expression);
    for (const encoded of [encodeURIComponent(text), new URLSearchParams({ "": text }).toString().slice(1)])
      if (encoded !== text) this.#replacements.set(encoded, this.helper("encoded", expression));
  }

  /** Where the test keeps a token that a reply hands out. Undefined when the requests in `used` do not carry it. */
  save(token: string, label: string, used: string): string | undefined {
    if (token.length < TOKEN_LENGTH || !(used.includes(token) || used.includes(encodeURIComponent(token))))
      return undefined;
    const place = `saved[${this.text(label)}]`;
    this.replace(token, place);
    return place;
  }

  helper(name: string, ...values: string[]): string {
    return `${this.#dialect.named(name)}(${values.join(", ")})`;
  }

  text(text: string): string {
    const found = [...this.#replacements]
      .sort(([a], [b]) => b.length - a.length)
      .find(([known]) => text.includes(known));
    if (!found) return JSON.stringify(text).replace(/[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g, escaped);
    const parts = text
      .split(found[0])
      .flatMap((part, index) => [...(index > 0 ? [found[1]] : []), ...(part ? [this.text(part)] : [])]);
    return parts.join(" + ");
  }

  /** An expression that performs the action and gives its reply. */
  performing(action: Action): string {
    if (action.kind === "run" || action.given || action.files || action.programs) throw new Unwritable();
    const dialect = this.#dialect;
    return dialect.awaited(
      action.kind === "http" ? this.#sending(action) : this.helper("attempt", dialect.deferred(this.calling(action))),
    );
  }

  calling({ module, unexported, steps, env, page, globals }: Call): string {
    if (unexported || page || globals || Object.keys(env ?? {}).length > 0) throw new Unwritable();
    const dialect = this.#dialect;
    const name = module === "." ? "library" : `${path.basename(module).replace(/\..*|\W|^\d+/g, "")}_module`;
    this.modules.set(dialect.named(name), module);
    return steps.reduce((code, step) => {
      if ("get" in step) return dialect.member(code, step.get);
      if ("feed" in step || "render" in step) throw new Unwritable();
      const given = "call" in step ? step.call : step.construct;
      const last = given.findLastIndex((value) => asSpecial(value)?.$fixtrial !== "undefined");
      const values = given
        .slice(0, last + 1)
        .map((value) => this.value(value))
        .join(", ");
      return "call" in step ? `${code}(${values})` : dialect.construct(code, values);
    }, dialect.named(name));
  }

  value(value: Value): string {
    const dialect = this.#dialect;
    const special = asSpecial(value);
    if (special?.$fixtrial === "folder") return this.helper("sampleFolder");
    if (special?.$fixtrial === "file")
      return this.helper("sampleFile", this.text(special.name), this.value(special.content));
    if (special?.$fixtrial === "stringable" && dialect.special.stringable)
      return dialect.special.stringable(this.text(special.text));
    if (special) {
      const written =
        (special.$fixtrial === "undefined" || special.$fixtrial === "callback") && dialect.special[special.$fixtrial];
      if (!written) throw new Unwritable();
      return written;
    }
    if (Array.isArray(value)) return `[${value.map((item) => this.value(item)).join(", ")}]`;
    if (isRecord(value))
      return `{${Object.entries(value)
        .map(([key, item]) => `${dialect.key(key)}: ${this.value(item)}`)
        .join(", ")}}`;
    if (typeof value === "string") return this.text(value);
    return typeof value === "number" ? `${value}` : dialect.constant(value);
  }

  #sending(request: Request): string {
    // Cookies that the service sets are kept by the test's own jar.
    const cookies = Object.entries(request.cookies).filter(([name]) => !this.jar.has(name));
    const message = toMessage({ ...request, cookies: Object.fromEntries(cookies) });
    if (!message || JSON.stringify(request.body).includes('"archive"')) throw new Unwritable();
    const { method, target, headers, body } = message;
    const isJson = request.encoding === "json" && !JSON.stringify(request.body).includes('"$fixtrial"');
    const content = isJson ? this.helper("asJson", this.value(request.body)) : this.text(body.toString());
    const rest =
      body.length > 0 ? [this.value(headers), content] : Object.keys(headers).length > 0 ? [this.value(headers)] : [];
    return this.helper("send", this.text(method), this.text(target), ...rest);
  }
}

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}
