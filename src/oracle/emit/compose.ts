import { posix as path } from "node:path";
import { quote } from "../../ecosystems/shell.ts";
import type { Action } from "../../model/action.ts";
import type { Reply } from "../../model/trace.ts";
import { SQL_MARK } from "../../weaknesses/effects/sql.ts";
import { handedOut } from "../inputs/bindings.ts";
import type { Exchange } from "../inputs/input.ts";
import { FORBIDDEN_PORT } from "../harness/session.ts";
import type { Dialect, Sheet } from "../../languages/dialect.ts";
import { Expressions, Unwritable } from "./expressions.ts";
import type { Launch } from "./transcript.ts";
import { isAttack, type Row, type TestRow, UNTRUE_MARK } from "./test-rows.ts";

/** Where the search ran, and how a test starts the same service. */
export interface Stage {
  dialect: Dialect;
  mark: string;
  /** The repository's root and the package's folder, as inputs name them. */
  root: string;
  folder: string;
  launch: Launch | undefined;
  ready: string;
}

export function titleOf(testRow: Row, index: number): string {
  return `${isAttack(testRow) ? "attack" : "use"} ${index + 1}: ${testRow.row.input}`.replace(
    /[\p{Cc}\u2028\u2029]/gu,
    " ",
  );
}

export function isWritable(testRow: TestRow, stage: Stage): boolean {
  // It runs inside one of the project's own tests.
  if ("test" in testRow.action) return false;
  try {
    return compose([testRow], stage).tests.length > 0;
  } catch (error) {
    if (error instanceof Unwritable) return false;
    throw error;
  }
}

/** The statements of a test file, in any dialect. */
export function compose(testRows: TestRow[], stage: Stage): Pick<Sheet, "setup" | "tests" | "modules"> {
  const code = new Expressions(stage.dialect);
  code.replace(
    stage.root,
    stage.root === stage.folder ? "PROJECT" : `PROJECT + "/${path.relative(stage.folder, stage.root)}"`,
  );
  code.replace(stage.folder, "PROJECT");
  code.replace(agentFolderOf(stage), "SCRATCH");
  code.replace(`:${FORBIDDEN_PORT}`, "listener.address");

  const steps = new Map(
    testRows.flatMap(({ input }) => input.setup).map((step) => [JSON.stringify(step.action), step]),
  );
  const used = JSON.stringify([[...steps.keys()], testRows.map(({ action, input }) => [action, input.readBack])]);
  const setup = [
    ...(testRows.some(({ check }) => check.kind === "program") ? [code.helper("installMarkerProgram")] : []),
    ...starting(testRows.find(({ action }) => action.kind === "http")?.action, code, stage),
    ...[...steps.values()].flatMap((step, index) => preparing(step, index, used, code, stage.dialect)),
  ];
  const tests = testRows.map((testRow, index) => ({
    title: titleOf(testRow, index),
    body: checking(testRow, code, stage),
  }));
  return { setup, tests, modules: code.modules };
}

function agentFolderOf({ root }: Stage): string {
  return path.join(root, "../agent");
}

function starting(request: Action | undefined, code: Expressions, stage: Stage): string[] {
  if (request?.kind !== "http") return [];
  return [
    request.mount ? stage.dialect.awaited(code.helper("serve", code.calling(request.mount))) : launching(code, stage),
  ];
}

export function launching(code: Expressions, { dialect, launch, ready }: Stage): string {
  if (!launch) throw new Unwritable();
  const { argv, env, fixedPort } = launch;
  const script = argv[0] === "/bin/sh" ? (argv[2] ?? "") : argv.map(quote).join(" ");
  const values = [script, env, ready, ...(fixedPort ? [fixedPort] : [])];
  return dialect.awaited(code.helper("startService", ...values.map((value) => code.value(value))));
}

/** A login or a write, with the tokens of its reply kept for the requests that use them. */
function preparing(
  { action, reply }: Exchange,
  index: number,
  used: string,
  code: Expressions,
  dialect: Dialect,
): string[] {
  const performing = code.performing(action);
  const name = `reply${index + 1}`;
  const kept = reply ? savingTokens(reply, name, index, used, code) : [];
  return kept.length > 0 ? [dialect.declare(name, performing), ...kept] : [performing];
}

/** `name` is the variable that holds the reply in the test. */
export function savingTokens(reply: Reply, name: string, index: number, used: string, code: Expressions): string[] {
  return [...handedOut(reply)].flatMap(([where, value]) => {
    const [, kind = "", field = ""] = /^(\w+) (?:.*\.)?(.*)$/.exec(where) ?? [];
    if (kind === "cookie") code.jar.add(field);
    // In an address, a long part without a digit is the name of a page.
    const isToken = kind === "location" ? /\d/.test(value) : /^(json|page)$/.test(kind);
    const place = isToken && code.save(value, `${field} ${index + 1}`, used);
    if (!place) return [];
    const read =
      kind === "location" ? code.helper("redirectPart", name, field) : code.helper("fieldOf", name, code.text(field));
    return [`${place} = ${read}`];
  });
}

function checking({ action, input, check, row }: TestRow, code: Expressions, stage: Stage): string[] {
  const { dialect } = stage;
  const message = code.text(row.detail);
  const steps = [action, ...input.readBack].map((step) => code.performing(step));
  const answered = [...steps.slice(0, -1), dialect.declare("reply", steps.at(-1) ?? "")];
  const watching = (name: string, watcher: string): string[] => [
    dialect.declare(name, watcher),
    ...steps,
    dialect.refute(dialect.awaited(`${name}.${dialect.named("wasUsed")}()`), message),
  ];
  switch (check.kind) {
    case "file":
      // A test makes files only in the project and in its own temporary folder.
      if (![stage.root, agentFolderOf(stage)].some((top) => check.path.startsWith(`${top}/`))) throw new Unwritable();
      return watching("marker", code.helper("markerFile", code.text(check.path)));
    case "program":
      return watching("marker", code.helper("markerProgram"));
    case "listener":
      return watching("listener", dialect.awaited(code.helper("markerListener")));
    case "prototype":
      if (!/^\w+(\.prototype)?$/.test(check.owner)) throw new Unwritable();
      return watching("marker", code.helper("markerKey", check.owner, code.text(check.key)));
    case "redirect":
      return [...answered, dialect.refute(dialect.contains(code.helper("destinationOf", "reply"), "MARK"), message)];
    case "burst":
      return [dialect.assert(dialect.awaited(code.helper("isEverRefused", dialect.deferred(steps[0] ?? ""))), message)];
    case "text":
      return [...answered, dialect.refute(dialect.contains("reply.text", code.text(check.text)), message)];
    case "comparison": {
      const [whenTrue, whenFalse] = [dialect.named("whenTrue"), dialect.named("whenFalse")];
      const alike = (name: string): string => code.helper("without", name, code.value([SQL_MARK, UNTRUE_MARK]));
      return [
        dialect.declare(whenTrue, code.performing(action)),
        dialect.declare(whenFalse, code.performing(check.untrue)),
        dialect.equal(alike(whenTrue), alike(whenFalse), message),
      ];
    }
    case "works":
      return [
        dialect.declare("reply", steps[0] ?? ""),
        dialect.equal("reply.status", `${check.status}`, "reply.text"),
        ...(input.readBack.length > 0 ? [] : check.words).map((word) =>
          dialect.assert(dialect.contains("reply.text", code.text(word)), "reply.text"),
        ),
      ];
  }
}
