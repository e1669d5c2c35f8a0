import { describe } from "vitest";
import { alone, fixesOf, library, service, subject } from "./subject.ts";

// Forms of ordinary use that only the docs, or the pattern that a fix replaces, show.

const ASKS = "behaviour_changed";

describe("a separator that the old pattern lets a text leave out", () => {
  const trial = alone(
    "js/redos",
    library("exports.parse = (text) => /^((?:[a-z]+ ?)+)=(\\d+)$/.exec(text)?.slice(1); // ALERT\n", {
      "README.md": '```js\nconst { parse } = require("subject");\nparse("red wool =12");\n```\n',
    }),
  );
  fixesOf(trial, [
    ["it stays optional", "accepted", "", ["(?:[a-z]+ ?)+", "[a-z]+(?: [a-z]+)* ?"]],
    ["it becomes obligatory", ASKS, "red wool=12", ["+ ?)+", "+ )+"]],
  ]);
});

describe("formulas in a block of the docs", () => {
  const trial = subject(
    "js/code-injection",
    service(
      `  if (url.pathname === "/measure") {
    return { size: new Function("width", "max", "return " + body.formula)(600, Math.max) }; // ALERT
  }`,
      {
        "README.md": '`POST /measure` with `{"formula": "width - 2"}`.\n\nA formula may call:\n\n    max(width, 900)\n',
      },
    ),
  );
  const guard = (words: string): [string, string] => [
    "    return { size",
    `    if (typeof body.formula !== "string" || !/^(${words}|[\\d ,()*+-])+$/.test(body.formula)) refuse();\n    return { size`,
  ];
  fixesOf(trial, [["calls are refused", ASKS, "max(width, 900)", guard("width")]]);
});

describe("a shipped sample, for a field that refuses nonsense", () => {
  const trial = subject(
    "js/code-injection",
    service(
      `  if (url.pathname === "/check") {
    return { hours: eval("(" + body.plan + ")").hours }; // ALERT
  }`,
      {
        "README.md": '`POST /check` with `{"plan": "{\\"hours\\": 4}"}`.\n\nExports such as `old.txt` work too.\n',
        "old.txt": "{ hours: 7 }",
      },
    ),
  );
  fixesOf(trial, [["only JSON passes", ASKS, "old.txt", ['eval("(" + body.plan + ")")', "JSON.parse(body.plan)"]]]);
});

describe("a text of two lines in the sentence about its field", () => {
  const trial = subject(
    "js/log-injection",
    service(
      `  if (url.pathname === "/bookings") {
    console.log("booked " + body.piece); // ALERT
    return { day: body.day, piece: body.piece };
  }`,
      {
        "README.md":
          '`POST /bookings` with `{"day": "tue", "piece": "Teapot"}`. `piece` may hold notes: `"Teapot\\ncone 10"`.\n',
      },
    ),
  );
  fixesOf(trial, [
    ["the log escapes it", "accepted", "", ['" + body.piece', '" + JSON.stringify(body.piece)']],
    [
      "it is refused",
      ASKS,
      "cone 10",
      ["    console.log", "    if (/[\\r\\n]/.test(body.piece)) refuse();\n    console.log"],
    ],
  ]);
});

describe("a value that only chooses the order", () => {
  const trial = subject(
    "js/code-injection",
    service(
      `  if (url.pathname === "/tools") {
    const tools = [{ name: "Axe", cost: 9, age: 2 }, { name: "Saw", cost: 3, age: 1 }, { name: "Awl", cost: 5, age: 7 }];
    const key = new Function("{ cost, age }", "return " + (url.searchParams.get("sort") ?? "age")); // ALERT
    return tools.sort((a, b) => key(a) - key(b));
  }`,
      { "README.md": "`GET /tools?sort=age`. For the dearest first, `sort=-cost`.\n" },
    ),
  );
  const keys = (more: string): [string, string] => [
    'new Function("{ cost, age }", "return " + (url.searchParams.get("sort") ?? "age"))',
    `new Map([["age", (t) => t.age], ["cost", (t) => t.cost], ["-cost", (t) => ${more}]]).get(url.searchParams.get("sort") ?? "age") ?? refuse()`,
  ];
  fixesOf(trial, [
    ["the order is kept", "accepted", "", keys("-t.cost")],
    ["it is turned round", ASKS, "the order that was asked for", keys("t.cost")],
  ]);
});
