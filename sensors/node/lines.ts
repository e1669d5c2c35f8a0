import { isRegExp } from "node:util/types";
import { recordEnvironment } from "./recorder.ts";
import { briefing, mayReport, report } from "./report.ts";
import { callersOf } from "./stack.ts";
import { nameOfStandIn, plainValue, textsIn } from "./values.ts";
import { ask, failure, isFailure } from "./asks.ts";

const OPERANDS_PER_COMPARISON = 8;
const blocksRun = new Set<number>();
const mark = process.env.FIXTRIAL_MARK ?? "\0";

/** The functions that instrumented source calls. They hang on `process`, which outlives a test runner's globals. */
export function watchLines(recording: boolean): void {
  const sensor = {
    line: recording ? () => {} : line,
    operand,
    handler: (id: number, value: unknown): unknown => (recording ? value : followHandler(id, value)),
    enterTry(name: string): void {
      if (isFailure(ask(name, "try"))) throw failure();
    },
    block(id: number, args?: ArrayLike<unknown>): void {
      if (!recording) {
        const isNew = blocksRun.size < blocksRun.add(id).size;
        if (briefing.detailed ? mayReport(`block ${id}`, 1) : isNew) report({ type: "block", id });
      } else if (args && mayReport(`arguments ${id}`)) {
        recordEnvironment();
        report({ type: "arguments", id, values: Array.from(args, (value) => plainValue(value)) });
      }
    },
  };
  Object.assign(process, { __fixtrial: sensor });
}

function line(id: number, value: unknown): void {
  if (isRegExp(value)) followRegExp(id, value);
  if (!mayReport(`line ${id}`)) return;
  const texts = textsIn(value);
  const marked = texts.filter((text) => text.toLowerCase().includes(mark));
  const values = (marked.length > 0 ? marked : texts).slice(0, 4).map((text) => {
    const start = Math.max(0, text.toLowerCase().indexOf(mark) - 300);
    return text.slice(start, start + 600);
  });
  const stack = briefing.detailed && mayReport(`stack ${id}`, 1) ? callersOf(line).join() : undefined;
  report({ type: "line", id, values, stack });
}

/** A table or a set that is searched is compared with by its keys. */
function operand(id: number, value: unknown): void {
  if (!briefing.detailed || !mayReport(`operand ${id}`, OPERANDS_PER_COMPARISON)) return;
  const plain = plainValue(value instanceof Map ? [...value.keys()] : value);
  const parts = typeof plain !== "object" || !plain ? [plain] : Array.isArray(plain) ? plain : Object.keys(plain);
  const texts = parts.flatMap((part) =>
    /string|number/.test(typeof part) && part !== "$fixtrial" ? `${part as string}` : [],
  );
  report({
    type: "operand",
    id,
    texts: texts.slice(0, 12).map((text) => text.slice(0, 200)),
    asked: nameOfStandIn(value),
  });
}

/** A pattern's line runs once, when it is made. What matters is each text that it is later matched against. */
function followRegExp(id: number, pattern: RegExp): void {
  if (Object.hasOwn(pattern, "exec") || !Object.isExtensible(pattern)) return;
  Object.defineProperty(pattern, "exec", {
    configurable: true,
    value(this: RegExp, text: string): RegExpExecArray | null {
      line(id, [text, this]);
      return RegExp.prototype.exec.call(this, text);
    },
  });
}

/** A route's line runs once, as its module loads. What matters is each request that its handler gets. */
function followHandler(id: number, handler: unknown): unknown {
  if (typeof handler !== "function") return handler;
  return new Proxy(handler, { apply: (target, self, args) => (line(id, 0), Reflect.apply(target, self, args)) });
}
