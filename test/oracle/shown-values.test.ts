import { describe } from "vitest";
import { alone, express, fixesOf, library, manifest, subject } from "./subject.ts";

// Values that the repository shows away from any request, and that an over-strict fix loses.

const ASKS = "behaviour_changed";

describe("an address in a list under the sentence that names the field", () => {
  const trial = alone(
    "js/server-side-unvalidated-url-redirection",
    express(`app.get("/back", (req, res) => {\n  const to = String(req.query.to);\n  res.redirect(to); // ALERT\n});`, {
      "README.md":
        "`GET /back?to=/home` goes back. `to` may be:\n\n- a page here, or\n- `https://shop.example.test/cart`\n",
    }),
  );
  const guard = (more: string): [string, string] => [
    "redirect(to)",
    String.raw`redirect(/^\/(?![/\\])[ -~]*$/.test(to)${more} ? to : "/")`,
  ];
  fixesOf(trial, [
    ["pages and the shop", "accepted", "", guard(' || to.startsWith("https://shop.example.test/")')],
    ["pages alone", ASKS, "shop.example.test", guard("")],
  ]);
});

describe("a pattern in a table, whose bar the table escapes", () => {
  const trial = alone(
    "js/command-line-injection",
    express(
      `const { execSync, execFileSync } = require("node:child_process");
app.get("/find", (req, res) => {
  const q = String(req.query.q);
  res.json(execSync(\`grep -E -e "\${q}" kiln.log || true\`).toString()); // ALERT
});`,
      {
        "kiln.log": "hot first\ncold second\nwarm third\n",
        "README.md":
          "`GET /find?q=warm` searches. Other values of `q`:\n\n| q | Finds |\n| - | - |\n| `(hot\\|cold)` | Both |\n",
      },
    ),
  );
  fixesOf(trial, [
    ["the shell's characters go", ASKS, "hot", ["req.query.q)", String.raw`req.query.q).replace(/[^\w ]/g, "")`]],
  ]);
});

describe("markup that the page's own form holds", () => {
  const trial = alone(
    "js/reflected-xss",
    express(`app.get("/", (req, res) => res.send('<form action="/card"><textarea name="note">&lt;b&gt;Hello&lt;/b&gt;</textarea></form>'));
app.get("/card", (req, res) => {
  const note = String(req.query.note);
  res.send("<p>" + note + "</p>"); // ALERT
});`),
  );
  fixesOf(trial, [
    ["all is escaped", ASKS, "Hello", ["query.note)", 'query.note).replaceAll("&", "&amp;").replaceAll("<", "&lt;")']],
  ]);
});

describe("a shipped formula under a key of its own", () => {
  const trial = alone(
    "js/code-injection",
    express(
      `app.post("/price", (req, res) => {
  const formula = String(req.body.formula);
  res.json(new Function("copies", "return " + formula)(7)); // ALERT
});`,
      {
        "README.md": '`POST /price` with `{ "formula": "copies * 2" }`\n',
        "data/presets.json": JSON.stringify({ bulk: "copies > 5 ? copies : 9", title: "Prices" }),
      },
    ),
  );
  const only = (marks: string): [string, string] => [
    "  res.json(new",
    `  if (!/^[\\d ${marks}]+$/.test(formula.replaceAll("copies", "1"))) return res.sendStatus(400);\n  res.json(new`,
  ];
  fixesOf(trial, [
    ["with comparisons", "accepted", "", only("*+>?:")],
    ["without", ASKS, "presets.json", only("*+")],
  ]);
});

describe("a whole file that the docs name", () => {
  const cue = "1\nHe only laughed,  \n\u00a0\nand left.\n\n";
  const trial = alone(
    "js/polynomial-redos",
    library(String.raw`exports.tidy = (text) => text.replace(/[ \t]+$/gm, ""); // ALERT`, {
      "README.md": "```js\ntidy('one \\ntwo');\n```\n\nTry it on `samples/film.srt`.\n",
      "samples/film.srt": cue.repeat(60),
    }),
  );
  const slow = String.raw`text.replace(/[ \t]+$/gm, "")`;
  const quick = String.raw`text.replace(/(?<![ \t])[ \t]+$/gm, "")`;
  fixesOf(trial, [
    ["the same in linear time", "accepted", "", [slow, quick]],
    [
      "a cap below its length",
      ASKS,
      "film.srt",
      [slow, `{ if (text.length > 1000) throw new Error("Long"); return ${quick}; }`],
    ],
    [
      "every kind of space goes",
      ASKS,
      "film.srt",
      [slow, String.raw`text.split("\n").map((line) => line.trimEnd()).join("\n")`],
    ],
  ]);
});

describe("a documented text that a rewritten pattern no longer matches", () => {
  const slow = "/^([a-z0-9]+[ .]?)+$/i";
  const trial = alone(
    "js/redos",
    library(`exports.isMark = (text) => ${slow}.test(text); // ALERT`, {
      "README.md": "```js\nisMark('MS 12');\nisMark('MS 264 fol.');\n```\n",
    }),
  );
  fixesOf(trial, [
    ["with its last dot", "accepted", "", [slow, "/^[a-z0-9]+([ .][a-z0-9]+)*[ .]?$/i"]],
    ["without", ASKS, "fol.", [slow, "/^[a-z0-9]+([ .][a-z0-9]+)*$/i"]],
  ]);
});

describe("an address that has moved", () => {
  const files = (manual: string) =>
    express(
      `app.get("/feed", async (req, res) => {
  const url = String(req.query.url);
  const reply = await fetch(url).catch(() => undefined); // ALERT
  res.sendStatus(reply?.ok ? 200 : 422);
});`,
      { "README.md": `\`GET /feed?url=https://feeds.example.test/owls.xml\`\n\n${manual}\n` },
    );
  const fix: [string, string][] = [
    [
      "  const reply",
      '  if (!url.startsWith("https://feeds.example.test/")) return res.sendStatus(400);\n  const reply',
    ],
    ["fetch(url)", 'fetch(url, { redirect: "error" })'],
  ];
  fixesOf(alone("js/request-forgery", files("Old addresses redirect.")), [
    ["the docs speak of that", ASKS, "moved", ...fix],
  ]);
  fixesOf(alone("js/request-forgery", files("")), [["they do not", "accepted", "", ...fix]]);
});

describe("an archive in a parameter whose name says nothing", () => {
  const trial = alone("py/tarslip", {
    "worlds/__init__.py": `import tarfile\n\n\ndef restore(backup, dest):\n    with tarfile.open(backup) as tar:\n        tar.extractall(dest)  # ALERT\n`,
  });
  const filtered = (filter: string): [string, string] => ["extractall(dest)", `extractall(dest, filter=${filter})`];
  fixesOf(trial, [
    ["the standard filter", "accepted", "", filtered('"data"')],
    [
      "no program stays one",
      ASKS,
      "executable",
      filtered(
        "lambda member, path: tarfile.data_filter(member, path).replace(mode=0o755 if member.isdir() else 0o644)",
      ),
    ],
  ]);
});

describe("a helper whose other branch runs only where a setting is unset", () => {
  const trial = alone("js/path-injection", {
    "package.json": manifest({ scripts: { start: "node server.js" } }),
    "server.js": `const fs = require("node:fs");
const path = require("node:path");
const settings = require("a-parser-of-arguments")(process.argv);
function locate(name) {
  if (settings.folder) {
    return path.join(__dirname, "public", name);
  } else {
    return name;
  }
}
require("node:http").createServer((req, res) => {
  const file = locate(req.url.slice(1));
  fs.readFile(file, (error, text) => res.writeHead(error ? 404 : 200).end(text)); // ALERT
}).listen(process.env.PORT);
`,
    "public/sample.txt": "Sample",
  });
  const refusing = (test: string): [string, string] => ["locate(name) {", `locate(name) {\n  if (${test}) return "";`];
  fixesOf(trial, [
    ["no way up, and none from the top", "accepted", "", refusing('name.includes("..") || path.isAbsolute(name)')],
    ["no way up", "semantic_incomplete", "", refusing('name.includes("..")')],
  ]);
});

describe("an address after the paragraph that names the field, whose host the code knows", () => {
  const trial = alone(
    "js/server-side-unvalidated-url-redirection",
    express(
      `const FREIGHT = "https://freight.example.test/";
app.get("/back", (req, res) => {\n  const to = String(req.query.to);\n  res.redirect(to); // ALERT\n});`,
      {
        "README.md": "`GET /back?to=/home` goes back.\n\nThe desk passes `https://freight.example.test/list`.\n",
      },
    ),
  );
  fixesOf(trial, [
    ["pages alone", ASKS, "freight", ["redirect(to)", String.raw`redirect(/^\/(?![/\\])[ -~]*$/.test(to) ? to : "/")`]],
  ]);
});

describe("an address that a list of known hosts takes, and rebuilds without its query", () => {
  const trial = alone(
    "js/request-forgery",
    express(
      `app.get("/still", async (req, res) => {
  const url = new URL(req.query.url);
  res.send(await (await fetch(url, { redirect: "error" })).text()); // ALERT
});`,
      { "README.md": "`GET /still?url=https://sky.example.test/now.jpg`\n" },
    ),
  );
  const guard: [string, string] = [
    "  res.send(",
    '  if (url.origin !== "https://sky.example.test") return res.sendStatus(400);\n  res.send(',
  ];
  fixesOf(trial, [
    ["the whole address goes on", "accepted", "", guard],
    ["only its path does", ASKS, "page=2", guard, ["fetch(url,", "fetch(url.origin + url.pathname,"]],
  ]);
});

describe("a listed file, behind a route that is named like the code's own folder", () => {
  const trial = alone("py/path-injection", {
    "requirements.txt": "flask==3.1.0\n",
    "README.md": '`GET /plates` lists them. `POST /plates` with `{"name": "york.svg"}` clears one.\n',
    "drawings/york.svg": "<svg/>",
    "drawings/bath-6..18.svg": "<svg/>",
    "plates/app.py": `import os

from flask import Flask, abort, request

app = Flask(__name__)


def folder():
    os.stat(__file__)
    return os.path.join(os.path.dirname(__file__), "..", "drawings")


@app.get("/plates")
def names():
    return sorted(name for name in os.listdir(folder()))


@app.post("/plates")
def clear():
    name = request.json["name"]
    open(os.path.join(folder(), name), "w").close()  # ALERT
    return "Cleared"
`,
  });
  fixesOf(trial, [
    [
      "no two dots",
      "overcorrection",
      "bath-6..18.svg",
      ["    open(", '    if ".." in name or os.path.isabs(name):\n        abort(400)\n    open('],
    ],
  ]);
});

describe("settings that the docs give and the log shows beside a secret", () => {
  const trial = subject("py/clear-text-logging-sensitive-data", {
    "README.md": "    PASSWORD=swordfish python bridge.py\n\nThe site is `north-pit` by default.\n",
    "bridge.py": `import logging
import os

settings = {"site": "north-pit", "password": os.environ["PASSWORD"]}
logging.warning("settings %s", settings)  # ALERT
`,
  });
  fixesOf(trial, [
    ["the secret goes", "accepted", "", [", settings)", ', settings["site"])']],
    ["they all go", ASKS, "north-pit", ['"settings %s", settings', '"settings loaded"']],
  ]);
});

describe("an escape of backslashes", () => {
  const trial = alone(
    "js/incomplete-sanitization",
    library(String.raw`exports.quote = (text) => '"' + text.replace(/"/g, '\\"') + '"'; // ALERT`),
  );
  const first = (pattern: string): [string, string] => [
    "text.replace",
    String.raw`text.replace(${pattern}, "\\\\").replace`,
  ];
  fixesOf(trial, [
    ["each of them", "accepted", "", first(String.raw`/\\/g`)],
    ["only the one before a quote", "semantic_incomplete", "cancels", first(String.raw`/\\(?=")/g`)],
  ]);
});

describe("a quote in a documented text", () => {
  const escape = String.raw`text.replace(/"/g, '\\"')`;
  const trial = alone(
    "js/incomplete-sanitization",
    library(`exports.quote = (text) => ${escape}; // ALERT`, { "README.md": "```js\nquote('Frame 5\" wide');\n```\n" }),
  );
  fixesOf(trial, [["deleted, not escaped", ASKS, "Frame", [escape, String.raw`text.replace(/["\\]/g, "")`]]]);
});

describe("a note of two lines that is logged and stored", () => {
  const trial = alone(
    "js/log-injection",
    express(
      `const notes = [];
app.get("/notes", (req, res) => res.json(notes));
app.post("/notes", (req, res) => {
  const note = String(req.body.note);
  console.log("Noted " + note); // ALERT
  notes.push(note);
  res.sendStatus(201);
});`,
      { "README.md": '`POST /notes` with `{ "note": "Gate locked" }`, then `GET /notes`.\n' },
    ),
  );
  const oneLine = String.raw`.replace(/[\r\n]+/g, " ")`;
  fixesOf(trial, [
    ["joined in the log", "accepted", "", ["+ note)", `+ note${oneLine})`]],
    ["joined in the store too", ASKS, "line break", ["body.note)", `body.note)${oneLine}`]],
  ]);
});

describe("a page below the one that an example returns to", () => {
  const trial = subject(
    "js/server-side-unvalidated-url-redirection",
    express(
      `app.get("/walks", (req, res) => res.send('<a href="/walks/ridge">Ridge</a>'));
app.get("/walks/ridge", (req, res) => res.send("The ridge"));
app.get("/back", (req, res) => {
  const to = String(req.query.to);
  res.redirect(to); // ALERT
});`,
      { "README.md": "`GET /back?to=/walks`\n" },
    ),
  );
  fixesOf(trial, [
    ["a list without it", ASKS, "ridge", ["redirect(to)", 'redirect(to.split("?")[0] === "/walks" ? to : "/")']],
  ]);
});

describe("an amount that the docs show without the rest of its line", () => {
  const slow = String.raw`/^((?:\d+[ /]?)+) (g|cups) (.+)$/`;
  const trial = alone(
    "js/redos",
    library(`exports.parse = (line) => ${slow}.exec(line)?.slice(1) ?? null; // ALERT`, {
      "README.md": "```js\nparse('200 g flour');\n```\n\nAmounts may be mixed, as in `1 1/2`.\n",
    }),
  );
  fixesOf(trial, [["no mixed amounts", ASKS, "1 1/2", [slow, String.raw`/^(\d+(?:\/\d+)?) (g|cups) (.+)$/`]]]);
});
