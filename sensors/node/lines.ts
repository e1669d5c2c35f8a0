import { isRegExp } from "node:util/types";
import { recordEnvironment } from "./recorder.ts";
import { mayReport, report } from "./report.ts";
import { plainValue, textsIn } from "./values.ts";

const mark = process.env.FIXTRIAL_MARK ?? "\0";

/** The functions that instrumented source calls. They hang on `process`, which outlives a test runner's globals. */
export function watchLines(recording: boolean): void {
  const blocks = new Set<number>();
  const sensor = {
    line: recording ? () => {} : line,
    block(id: number, args?: ArrayLike<unknown>): void {
      if (!recording) {
        if (blocks.size < blocks.add(id).size) report({ type: "block", id });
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
  report({ type: "line", id, values });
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
