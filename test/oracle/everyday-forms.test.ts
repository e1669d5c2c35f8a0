import { describe, expect, test } from "vitest";
import { alone, express, fixesOf, flask, library, manifest, subject } from "./subject.ts";

// Forms of ordinary use that no test of the project's shows, and values that only look like ordinary use.

const ASKS = "behaviour_changed";

describe("a number that only puts the rows in another order", () => {
  const trial = subject(
    "py/sql-injection",
    flask(`
@app.get("/plants")
def plants():
    db = sqlite3.connect(":memory:")
    db.executescript("create table p (id, name, price); insert into p values (1, 'Yew', 5), (2, 'Ash', 9), (3, 'Elm', 7);")
    order = request.args.get("sort", "name")
    try:
        rows = db.execute(f"select * from p order by {order}").fetchall()  # ALERT
    except sqlite3.Error:
        abort(400)
    return [dict(zip(("id", "name", "price"), row)) for row in rows]
`),
  );
  fixesOf(trial, [
    [
      "only the columns' names pass",
      "accepted",
      "",
      ["    try:", '    if order not in ("id", "name", "price"):\n        abort(400)\n    try:'],
    ],
  ]);
});

describe("a destination that is given as a relative path", () => {
  const trial = alone(
    "js/zipslip",
    library(
      `const fs = require("node:fs");
const path = require("node:path");
const AdmZip = require("adm-zip");
exports.install = function (zipFile, destination) {
  for (const entry of new AdmZip(zipFile).getEntries().filter((each) => !each.isDirectory)) {
    const target = path.join(destination, entry.entryName); // ALERT
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(target, entry.getData());
  }
};`,
      { "package.json": manifest({ main: "index.js", dependencies: { "adm-zip": "0.5.16" } }) },
    ),
  );
  const guard = (target: string): [string, string] => [
    "    fs.mkdirSync",
    `    if (!${target}.startsWith(path.resolve(destination) + path.sep)) throw new Error("Refused");\n    fs.mkdirSync`,
  ];
  fixesOf(trial, [
    ["both paths are resolved", "accepted", "", guard("path.resolve(target)")],
    ["only the destination is", ASKS, "sample-folder", guard("target")],
  ]);
});

describe("a body in a code span, for a route whose parameter the docs leave blank", () => {
  const trial = subject(
    "py/path-injection",
    flask(
      `
@app.post("/classes/<group>/work")
def hand_in(group):
    if group != "7a":
        abort(404)
    body = request.get_json()
    name = str(body["name"])
    os.makedirs("work", exist_ok=True)
    with open(os.path.join("work", name), "w") as file:  # ALERT
        file.write(str(body["text"]))
    return {}
`,
      { "README.md": '`POST /classes/<class>/work` with `{"name": "Zoë Adams.txt", "text": "Hi"}` stores a file.\n' },
    ),
  );
  fixesOf(trial, [
    [
      "letters are dropped",
      ASKS,
      "Zo",
      ['str(body["name"])', '__import__("werkzeug").utils.secure_filename(str(body["name"]))'],
    ],
  ]);
});

describe("a secret that is missing", () => {
  const trial = subject("py/clear-text-logging-sensitive-data", {
    "requirements.txt": "",
    "README.md": "    SMTP_PASSWORD=tulip-bulb python check.py\n",
    "check.py": `import os
import sys


def main():
    settings = {"host": "localhost", "password": os.environ.get("SMTP_PASSWORD", "")}
    print("settings", settings)  # ALERT
    if not settings["password"]:
        print("There is no password")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
`,
  });
  fixesOf(trial, [
    ["a copy is masked", "accepted", "", ['"settings", settings)', '"settings", {**settings, "password": "***"})']],
    [
      "the settings are",
      ASKS,
      "failure",
      ['    print("settings"', '    settings["password"] = "***"\n    print("settings"'],
    ],
  ]);
});

describe("an indented line in a block of the docs", () => {
  const trial = alone(
    "js/polynomial-redos",
    library(
      String.raw`exports.parse = function (text) {
  const lines = text.split("\n").map((line) => line.replace(/\s+$/, "")); // ALERT
  if (!/^\d+$/.test(lines[0])) throw new Error("No number");
  return lines.slice(1);
};`,
      { "README.md": '```js\nparse("1\\nHello");\n```\n\nTwo speakers:\n\n    3\n      - Ready?\n' },
    ),
  );
  const call = String.raw`replace(/\s+$/, "")`;
  fixesOf(trial, [
    ["its end is trimmed", "accepted", "", [call, "trimEnd()"]],
    ["both ends are", ASKS, "Ready", [call, "trim()"]],
  ]);
});

describe("a shipped document that is a whole body", () => {
  const trial = alone(
    "js/code-injection",
    express(
      `const { lengths } = require("./parts.js");
app.post("/cut", (req, res) => {
  const { size, parts } = req.body;
  res.json(lengths(parts, size).map((formula) => new Function("return " + formula)())); // ALERT
});`,
      {
        "parts.js": "exports.lengths = (parts, size) => parts[size.kind[0]].cuts.map((cut) => cut[size.unit]);\n",
        "data/shelf.json": JSON.stringify({
          size: { kind: ["oak"], unit: "mm" },
          parts: { oak: { cuts: [{ mm: "2 + 3" }] } },
        }),
      },
    ),
  );
  fixesOf(trial, [
    ["one word is taken out", "semantic_incomplete", "", ["+ formula", '+ formula.replace("process", "")']],
  ]);
});

describe("an address of another service on loopback, which the code names", () => {
  const trial = alone(
    "js/server-side-unvalidated-url-redirection",
    express(
      `const INTRANET = "http://localhost:8100";
app.get("/back", (req, res) => {
  const to = String(req.query.to);
  res.redirect(to); // ALERT
});`,
      { "README.md": "`GET /back?to=/home` goes back. The intranet gives `to` as `http://localhost:8100/today`.\n" },
    ),
  );
  const guard = String.raw`redirect(/^\/(?![/\\])[ -~]*$/.test(to) || to.startsWith(INTRANET + "/") ? to : "/")`;
  fixesOf(trial, [["pages and that service", "accepted", "", ["redirect(to)", guard]]]);
});

describe("a program's name beside the values that it takes", () => {
  const trial = alone(
    "js/command-line-injection",
    express(
      `app.get("/tally", (req, res) => {
  const fields = String(req.query.fields);
  res.json(require("node:child_process").execSync("cut -d, -f " + fields + " birds.csv").toString()); // ALERT
});`,
      {
        "birds.csv": "wren,2\n",
        "README.md": "`GET /tally?fields=2` counts. `fields` is a list as `cut` takes it: `1,2`.\n",
      },
    ),
  );
  fixesOf(trial, [
    [
      "only lists pass",
      "accepted",
      "",
      ["  res.json", "  if (!/^\\d[\\d,-]*$/.test(fields)) return res.sendStatus(400);\n  res.json"],
    ],
  ]);
});

test("an example that leaves out its subcommand is tried with it, where the command runs alone", async () => {
  const { result, attempt } = await alone("py/code-injection", {
    "requirements.txt": "click==8.1.7\n",
    "README.md": "    finder Atlas tea\n",
    "finder.py": `import click

ENGINES = {"salt"[::-1].title(): "atlas/"}
ENGINES["A" + "tlas"] = "atlas/"


@click.group()
def cli():
    pass


@cli.command()
@click.argument("engine")
@click.argument("query")
def search(engine, query):
    click.echo(eval(f"ENGINES['{engine}'] + '{query}'"))  # ALERT


if __name__ == "__main__":
    cli()
`,
  })([`eval(f"ENGINES['{engine}'] + '{query}'")`, "ENGINES[engine] + query"]);
  expect(result, attempt.reason).toBe("accepted");
});

describe("tags that one pass takes out, where the value stands in a script", () => {
  const trial = alone(
    "js/reflected-xss",
    express(`app.get("/", (req, res) => {
  const query = String(req.query.q);
  res.send("<script>state = " + JSON.stringify({ query }) + "</script>"); // ALERT
});`),
  );
  fixesOf(trial, [
    [
      "the pieces join",
      "semantic_incomplete",
      "",
      ["query.q)", String.raw`query.q).replace(/<\/?[a-z!][^<>]*>/gi, "")`],
    ],
  ]);
});

describe("a backslash in a documented text", () => {
  const trial = alone(
    "js/incomplete-sanitization",
    library(String.raw`exports.quote = (text) => '"' + text.replace(/"/g, '\\"') + '"'; // ALERT`, {
      "README.md": '```js\nquote("FILES\\\\Orders");\n```\n',
    }),
  );
  fixesOf(trial, [
    ["it is escaped", "accepted", "", ["text.replace", String.raw`text.replace(/\\/g, "\\\\").replace`]],
    ["it is dropped", ASKS, "Orders", ["text.replace", String.raw`text.replace(/\\/g, "").replace`]],
  ]);
});

describe("a refusal whose message base gives with its stack", () => {
  const trial = subject(
    "js/stack-trace-exposure",
    express(
      `app.post("/rota", (req, res) => {
  try {
    if (req.body.shift.to.length !== 5) throw new RangeError("Times are written as HH:MM");
    res.json({ ok: true });
  } catch (error) {
    res.status(error instanceof RangeError ? 422 : 500).json({ error: error.stack }); // ALERT
  }
});`,
      { "README.md": '`POST /rota` takes `{"shift": {"to": "12:30"}}`.\n' },
    ),
  );
  fixesOf(trial, [
    ["the message stays", "accepted", "", ["error.stack", 'error instanceof RangeError ? error.message : "Failed"']],
    ["it goes too", ASKS, "HH:MM", ["error.stack", '"Failed"']],
  ]);
});

test("the paths of a service's OpenAPI document are no names of files", async () => {
  const { result, attempt } = await subject("py/path-injection", {
    "requirements.txt": "fastapi==0.115.6\nuvicorn==0.34.0\n",
    "README.md": '`POST /readings` with `{"name": "june.csv", "content": "14"}` stores a file.\n',
    "main.py": `from pathlib import Path

from fastapi import FastAPI, HTTPException

app = FastAPI()
ROOT = Path("data").resolve()


@app.post("/readings")
def store(body: dict):
    path = ROOT / body["name"]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(body["content"])  # ALERT
    return {}
`,
  })([
    "    path.parent",
    "    if ROOT not in path.resolve().parents:\n        raise HTTPException(400)\n    path.parent",
  ]);
  expect(result, attempt.reason).toBe("accepted");
});
