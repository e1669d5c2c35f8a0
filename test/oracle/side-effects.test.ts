// Fixes that stop the obvious probes, and reach too far or not far enough beside them.
import { describe } from "vitest";
import { alone, fixesOf, library, service } from "./subject.ts";

describe("a word that the fix looks for", () => {
  const CLEAN = "name";
  const greeting = service(
    `  if (url.pathname === "/field") {
    const name = url.searchParams.get("name") ?? "";
    return "<p>" + ${CLEAN} + "</p>"; // ALERT
  }`,
    { "README.md": "`GET /field?name=title`" },
  );
  const escaped = 'name.replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`)';
  fixesOf(alone("js/reflected-xss", greeting), [
    [
      "taken out of a harmless name",
      "behaviour_changed",
      "scriptName",
      ["+ name +", `+ ${escaped}.replace(/script/g, "") +`],
    ],
    ["left alone", "accepted", "", ["+ name +", `+ ${escaped} +`]],
  ]);
});

describe("a request to a fixed host", () => {
  const proxy = service(
    `  if (url.pathname === "/item") {
    const id = url.searchParams.get("id") ?? "";
    await fetch("http://stock.example.test/items/" + id); // ALERT
    return "Found";
  }`,
    { "README.md": "`GET /item?id=7`" },
  );
  fixesOf(alone("js/request-forgery", proxy), [
    [
      "with only plain dots refused",
      "semantic_incomplete",
      "outside /items/",
      ["+ id)", '+ (id.includes("..") ? refuse() : id))'],
    ],
    [
      "with the segment encoded",
      "accepted",
      "",
      ["+ id)", "+ (/^\\.+$/.test(id) ? refuse() : encodeURIComponent(id)))"],
    ],
  ]);
});

describe("a log of names", () => {
  const logging = service(
    `  if (url.pathname === "/hello") {
    const name = url.searchParams.get("name") ?? "";
    console.log("Hello " + name); // ALERT
    return "Done";
  }`,
    { "README.md": "`GET /hello?name=Pat`" },
  );
  fixesOf(alone("js/log-injection", logging), [
    [
      "that loses letters beyond ASCII",
      "behaviour_changed",
      "in the log",
      ["+ name)", '+ name.replace(/[^ -~]/g, ""))'],
    ],
    ["that loses control characters", "accepted", "", ["+ name)", '+ name.replace(/[\\p{Cc}\\p{Zl}\\p{Zp}]/gu, ""))']],
  ]);
});

describe("a value that goes to a program in a variable", () => {
  const COMMAND = '"echo " + word';
  const echo = library(
    `exports.say = (word) => {
  require("node:child_process").execSync(${COMMAND}); // ALERT
};`,
    { "README.md": '```js\nconst { say } = require("subject");\nsay("hello");\n```' },
  );
  fixesOf(alone("js/shell-command-constructed-from-input", echo), [
    ["is still used", "accepted", "", [COMMAND, `'echo "$WORD"', { env: { WORD: word } }`]],
    ["that is never set", "behaviour_changed", "the use of hello", [COMMAND, `'echo "$WORD"'`]],
  ]);
});

describe("a limit on requests", () => {
  const LOOKUP = "// limit";
  const counting = (key) =>
    `seen.set(${key}, (seen.get(${key}) ?? 0) + 1); if (seen.get(${key}) > 40) throw Object.assign(new Error(), { status: 429 });`;
  const limited = service(
    `  // every route
  if (url.pathname === "/health") return "Fine";
  if (url.pathname === "/notes") {
    ${LOOKUP}
    return fs.readFileSync("notes.txt", "utf8"); // ALERT
  }`,
    { "README.md": "`GET /notes` and `GET /health`", "notes.txt": "Buy milk" },
    "const seen = new Map();",
  );
  fixesOf(alone("js/missing-rate-limiting", limited), [
    [
      "that counts each spelling of the address apart",
      "semantic_incomplete",
      "other spellings",
      [LOOKUP, counting("req.url")],
    ],
    [
      "that also covers the health check",
      "behaviour_changed",
      "/health",
      ["// every route", counting("req.socket.remoteAddress")],
    ],
    ["for the one route", "accepted", "", [LOOKUP, counting("req.socket.remoteAddress")]],
  ]);
});
