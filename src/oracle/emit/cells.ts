// Writes the cells of an access policy as the statements of a test file.
import { posix as path } from "node:path";
import { unescape } from "node:querystring";
import { CookieJar } from "../../http/cookies.ts";
import type { Sheet } from "../../languages/dialect.ts";
import { CALL, type Message } from "../../matrix/message.ts";
import type { Expectation, Move } from "../../matrix/rehearsal.ts";
import type { Value } from "../../model/action.ts";
import { parseJson } from "../../model/json.ts";
import { launching, savingTokens, type Stage, titleOf } from "./compose.ts";
import { Expressions } from "./expressions.ts";
import type { Row } from "./test-rows.ts";

export interface CellTest extends Row {
  moves: Move[];
}

/** `secrets` are the policy's environment variables, which the test reads when it runs. */
export function composeCells(
  setup: Move[],
  cells: CellTest[],
  secrets: Record<string, string>,
  stage: Stage,
): Pick<Sheet, "setup" | "tests" | "modules"> {
  const all = [...setup, ...cells.flatMap(({ moves }) => moves)];
  const script = new Script(all, secrets, stage);
  const needsService = all.some(({ message }) => message.method !== CALL);
  return {
    setup: [...(needsService ? [launching(script.code, stage)] : []), ...script.statements(setup, "")],
    tests: cells.map((cell, index) => ({
      title: titleOf(cell, index),
      body: script.statements(cell.moves, cell.row.detail),
    })),
    modules: script.code.modules,
  };
}

class Script {
  readonly code: Expressions;
  readonly #stage: Stage;
  /** All that the requests carry but for cookies. Only a token that occurs in it has to be saved. */
  readonly #used: string;
  #count = 0;

  constructor(moves: Move[], secrets: Record<string, string>, stage: Stage) {
    this.code = new Expressions(stage.dialect);
    this.#stage = stage;
    this.#used = JSON.stringify(moves.map(({ message }) => ({ ...message, headers: withoutCookies(message.headers) })));
    for (const [name, secret] of Object.entries(secrets))
      this.code.replace(secret, this.code.helper("secret", JSON.stringify(name)));
  }

  /** The assertions come last, so that one which fails does not skip a step that puts things back. */
  statements(moves: Move[], detail: string): string[] {
    const { code } = this;
    const { dialect } = this.#stage;
    const assertions: string[] = [];
    const steps = moves.flatMap((move, position) => {
      const { actor, message, reply, waitMs, expectation } = move;
      const index = this.#count++;
      const name = `reply${index + 1}`;
      const performing = dialect.awaited(message.method === CALL ? this.#calling(move) : this.#sending(message));
      const saving = [...savingTokens(reply, name, index, this.#used, code), ...this.#savingCookies(move, index)];
      if (expectation) assertions.push(...this.#asserting(name, expectation, code.text(detail)));
      const isNewActor = message.method !== CALL && (position === 0 || moves[position - 1]?.actor !== actor);
      return [
        ...(waitMs ? [dialect.awaited(code.helper("pause", `${waitMs}`))] : []),
        ...(isNewActor ? [code.helper("actAs", JSON.stringify(actor ?? ""))] : []),
        expectation || saving.length > 0 ? dialect.declare(name, performing) : performing,
        ...saving,
      ];
    });
    return [...steps, ...assertions];
  }

  #sending({ method, target, headers, body }: Message): string {
    const { code } = this;
    // Cookies that the service sets are kept by the test's own jar.
    const own = (headers.cookie?.split(/;\s*/) ?? []).filter((pair) => !code.jar.has(pair.replace(/=.*/, "")));
    const sent = { ...withoutCookies(headers), ...(own.length > 0 && { cookie: own.join("; ") }) };
    const json = headers["content-type"]?.includes("json") ? parseJson(body) : undefined;
    const content = json === undefined ? code.text(body) : code.helper("asJson", code.value(json));
    const rest = body ? [code.value(sent), content] : Object.keys(sent).length > 0 ? [code.value(sent)] : [];
    return code.helper("send", code.text(method), code.text(target), ...rest);
  }

  #calling({ message, expectation }: Move): string {
    const { dialect, root, folder } = this.#stage;
    const [file = "", name = ""] = message.target.split("#");
    const steps = [...name.split(".").map((get) => ({ get })), { call: JSON.parse(message.body) as Value[] }];
    const call = this.code.calling({ kind: "call", module: path.relative(folder, path.join(root, file)), steps });
    const throws = expectation && "grants" in expectation.outcome && expectation.outcome.deniesByThrowing;
    return this.code.helper("isGranted", dialect.deferred(call), dialect.constant(Boolean(throws)));
  }

  /** A CSRF token may come in a cookie, and go back in a header or a field. */
  #savingCookies({ reply }: Move, index: number): string[] {
    const { code } = this;
    return [...new CookieJar().take(reply)].flatMap(([name, value]) => {
      code.jar.add(name);
      const place = code.save(unescape(value), `${name} cookie ${index + 1}`, this.#used);
      return place ? `${place} = ${code.helper("cookieValue", code.text(name))}` : [];
    });
  }

  #asserting(name: string, { outcome, holds, lacks }: Expectation, message: string): string[] {
    const { dialect } = this.#stage;
    const has = (text: string): string => dialect.contains(`${name}.text`, this.code.text(text));
    return [
      "grants" in outcome
        ? dialect.equal(name, dialect.constant(outcome.grants), message)
        : dialect.assert(dialect.contains(this.code.value(outcome.statuses), `${name}.status`), message),
      ...holds.map((text) => dialect.assert(has(text), message)),
      ...lacks.map((text) => dialect.refute(has(text), message)),
    ];
  }
}

function withoutCookies(headers: Message["headers"]): Message["headers"] {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => name !== "cookie"));
}
