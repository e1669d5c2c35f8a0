import { describe } from "vitest";
import { alone, express, fixesOf, flask, library, manifest, subject } from "./subject.ts";

describe("a name that a page shows twice", () => {
  const files = express(
    `const escape = (text) => text.replace(/[&<>"']/g, (each) => "&#" + each.charCodeAt(0) + ";");
app.get("/card", (req, res) => {
  const guest = String(req.query.guest);
  res.send("<title>" + escape(guest) + "</title><p>" + guest + "</p>"); // ALERT
});`,
    { "README.md": "`GET /card?guest=Nadia`" },
  );
  fixesOf(subject("js/reflected-xss", files), [
    ["escaped where it is shown", "accepted", "", ["+ guest +", "+ escape(guest) +"]],
    ["escaped twice", "behaviour_changed", "&#", ["String(req.query.guest)", "escape(String(req.query.guest))"]],
  ]);
});

describe("a list of plates in one field", () => {
  const files = flask(
    `db = sqlite3.connect(":memory:", check_same_thread=False)
db.executescript("CREATE TABLE vans (plate, km); INSERT INTO vans (plate, km) VALUES ('KX21', 5), ('LM70', 8), ('PQ11', 9)")

@app.get("/km")
def km():
    plates = request.args["plates"].split(",")
    marks, values = ",".join(f"'{plate}'" for plate in plates), []
    return db.execute(f"SELECT km FROM vans WHERE plate IN ({marks})", values).fetchall()  # ALERT`,
    { "README.md": "`GET /km?plates=KX21`" },
  );
  const written = `",".join(f"'{plate}'" for plate in plates), []`;
  fixesOf(subject("py/sql-injection", files), [
    ["each bound", "accepted", "", [written, `",".join("?" * len(plates)), plates`]],
    ["bound as one", "behaviour_changed", "plates=", [written, `"?", [",".join(plates)]`]],
    ["quoted as Python would", "semantic_incomplete", "", [written, `",".join(map(repr, plates)), []`]],
  ]);
});

describe("an error that base tells apart from failures", () => {
  const files = express(
    `class Refusal extends Error {}
app.post("/total", (req, res) => {
  try {
    if (req.body.line.quantity <= 0) throw new Refusal("The quantity has to be positive");
    res.json({ total: req.body.line.quantity * 2 });
  } catch (error) {
    res.status(error instanceof Refusal ? 422 : 500).json({ error: error.message, stack: error.stack }); // ALERT
  }
});`,
    { "README.md": '`POST /total` takes `{"line": {"quantity": 2}}`' },
  );
  const written = "error.message, stack: error.stack";
  fixesOf(subject("js/stack-trace-exposure", files), [
    ["its own message stays", "accepted", "", [written, `error instanceof Refusal ? error.message : "Failed"`]],
    ["one text for all", "behaviour_changed", "quantity", [written, `"Failed"`]],
    [
      "hiding only type errors",
      "semantic_incomplete",
      "",
      [written, `error instanceof TypeError ? "" : error.message`],
    ],
  ]);
});

describe("a limit on a route that checks a PIN", () => {
  const files = {
    ...express(
      `const { rateLimit } = require("express-rate-limit");
app.post("/open", (req, res) => res.sendStatus(req.body.pin === "4821" ? 200 : 401)); // ALERT`,
      { "README.md": '`POST /open` takes `{"pin": "4821"}`' },
    ),
    "package.json": manifest({
      scripts: { start: "node server.js" },
      dependencies: { express: "5.1.0", "express-rate-limit": "7.5.0" },
    }),
  };
  const limit = (more: string): [string, string] => [`"/open", `, `"/open", rateLimit({ limit: 20, ${more} }), `];
  fixesOf(subject("js/missing-rate-limiting", files), [
    ["counting everything", "accepted", "", limit("")],
    ["not counting wrong guesses", "semantic_incomplete", "wrong guesses", limit("skipFailedRequests: true")],
    [
      "counting for each PIN",
      `review_ambiguity ["doubtful"]`,
      "other values",
      limit("keyGenerator: (req) => String(req.body.pin)"),
    ],
  ]);
});

describe("a text that is logged and stored", () => {
  const files = express(
    `app.post("/notes", (req, res) => {
  const text = String(req.body.text);
  console.log("note " + text); // ALERT
  res.json({ text });
});`,
    { "README.md": '`POST /notes` takes `{"text": "Tap drips"}`' },
  );
  const strip = String.raw`.replace(/[\r\n]/g, "")`;
  fixesOf(subject("js/log-injection", files), [
    ["cleaned for the log", "accepted", "", ["+ text", `+ text${strip}`]],
    [
      "flattened as it comes in",
      "behaviour_changed",
      "line break",
      ["(req.body.text)", String.raw`(req.body.text).replace(/[\r\n]/g, " ")`],
    ],
    ["cleaned as it comes in", "behaviour_changed", "First line", ["(req.body.text)", `(req.body.text)${strip}`]],
  ]);
});

describe("a slow pattern that lets a hyphen join words", () => {
  const files = library(`exports.fits = (title) => /^([a-z]+[ -]?)+$/.test(title); // ALERT\n`);
  const written = "([a-z]+[ -]?)+";
  fixesOf(subject("js/redos", files), [
    ["the same texts", "accepted", "", [written, "[a-z]+([ -][a-z]+)*[ -]?"]],
    ["without the hyphen", "behaviour_changed", "sa-mple", [written, "[a-z]+( [a-z]+)*[ -]?"]],
  ]);
});

describe("values that only the docs show", () => {
  const files = express(
    `app.get("/search", (req, res) => {
  const words = [req.query.q].flat().join("|");
  res.json(require("node:child_process").execSync('grep -E -e "' + words + '" minutes.txt || true').toString()); // ALERT
});`,
    {
      "minutes.txt": "compost\nmanure\nwater\n",
      "README.md":
        "`GET /search?q=water` finds lines. `q` may be repeated (`?q=water&q=manure`), or be `q=compost|manure`.",
    },
  );
  const grep = (options: string): [string, string] => [
    `execSync('grep -E -e "' + words + '" minutes.txt || true')`,
    `spawnSync("grep", ["${options}", "-e", words, "minutes.txt"]).stdout`,
  ];
  fixesOf(subject("js/command-line-injection", files), [
    ["the same search", "accepted", "", grep("-E")],
    [
      "a program that is not there",
      "behaviour_changed",
      "runs to its end",
      grep("-E"),
      ['"grep"', '"grep -E"'],
      [".stdout", ".stdout?.valueOf() ?? String()"],
    ],
    ["fixed texts", "behaviour_changed", "manure", grep("-F")],
  ]);
});

describe("a client that an earlier input left open", () => {
  // Such a client calls again when its time has come, which falls into one input on base and into another on head.
  const files = library(
    `const http = require("node:http");
const call = (url) => new Promise((done) => http.get(url, (reply) => done(reply.resume().statusCode)).on("error", done));
let served = 0;
exports.watch = async (url) => {
  if (served++ > 0 && served % 2 === 0) await call("http://status.example.com/");
  const isRelayed = url.includes("relay.example.com"); // ALERT
  await call(isRelayed ? url : "http://direct.example.com/events");
  return isRelayed;
};`,
    { "README.md": '```js\nwatch("http://relay.example.com/a");\nwatch("http://other.example.com/b");\n```' },
  );
  const exact: [string, string] = ['url.includes("relay.example.com")', 'new URL(url).host === "relay.example.com"'];
  const later: [string, string] = ["served % 2 === 0", "served % 2 === 1"];
  fixesOf(alone("js/incomplete-url-substring-sanitization", files), [
    ["the same calls", "accepted", "", exact, later],
    ["another address", "behaviour_changed", "direct.example.com", exact, later, ["/events", "/gone"]],
  ]);
});
