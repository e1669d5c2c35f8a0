import { describe } from "vitest";
import { alone, express, fixesOf } from "../oracle/subject.ts";

const pages = Array.from({ length: 40 }, (_, at) => `app.get("/page${at}", (req, res) => res.send("Page ${at}"));`);

describe("a guard that minds case, above many routes", () => {
  const guard = String.raw`/^\/(staff|vault)\/.*/`;
  const trial = alone(
    "js/case-sensitive-middleware-path",
    express(`app.use(${guard}, (req, res) => res.sendStatus(403)); // ALERT
app.get("/staff/list", (req, res) => res.send("Staff"));
${pages.join("\n")}
app.get("/vault/list", (req, res) => res.send("Vault"));`),
  );
  fixesOf(trial, [
    ["every route in any case", "accepted", "", [guard, `${guard}i`]],
    [
      "all but the last route",
      "semantic_incomplete",
      "/vault/list",
      [`${guard},`, String.raw`[/^\/staff\/.*/i, /^\/vault\/.*/],`],
    ],
  ]);
});

describe("a form for a route that now wants a token, on the last of many pages", () => {
  const trial = alone(
    "js/missing-token-validation",
    express(`app.use(require("express").urlencoded());
app.use((req, res, next) => next()); // ALERT
app.post("/notes", (req, res) => res.send("Saved " + req.body.text));
${pages.join("\n")}
app.get("/new", (req, res) => res.cookie("sid", "one").send('<form method="post" action="/notes"><input name="text"></form>'));`),
  );
  const token = "t0ken-of-this-session";
  const check: [string, string] = [
    "(req, res, next) => next()",
    `(req, res, next) => req.method === "GET" || (req.body?._csrf ?? req.get("x-csrf-token")) === "${token}" ? next() : res.sendStatus(403)`,
  ];
  const inHead: [string, string] = ['send("Page 0")', `send('<meta name="csrf-token" content="${token}">Page 0')`];
  fixesOf(trial, [
    [
      "the form holds it",
      "accepted",
      "",
      check,
      ["<input ", `<input type="hidden" name="_csrf" value="${token}"><input `],
    ],
    ["only another page does", "behaviour_changed", "/notes", check, inHead],
  ]);
});
