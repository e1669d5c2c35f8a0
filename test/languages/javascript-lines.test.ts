import { runInNewContext } from "node:vm";
import { expect, it } from "vitest";
import { instrumentJavaScript } from "../../src/languages/javascript/instrument.ts";

function eventsOf(source) {
  const events = [];
  const watch = { lines: new Map([[2, 1]]), block: () => 0, number: () => 0 };
  const sensor = { line: (_, value) => events.push(["line", value]), block() {}, operand() {} };
  const next = () => {
    events.push(["reply"]);
    return "sent";
  };
  const result = runInNewContext(instrumentJavaScript("app.js", source, watch), {
    process: { __fixtrial: sensor },
    next,
  });
  return { events, result };
}

it.each([
  ["an arrow's body", "const pass =\n  () => next();\npass();"],
  ["a returned value", "function pass() {\n  return next();\n}\npass();"],
])("reports a line before a call in %s can send the reply", (_, source) => {
  const { events, result } = eventsOf(source);
  expect(events).toEqual([["line", 0], ["reply"], ["line", "sent"]]);
  expect(result).toBe("sent");
});
