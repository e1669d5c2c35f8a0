// A fix has to leave ordinary use as it was, in what it answers and in what it does.
import { describe } from "vitest";
import { alone, express, fixesOf, flask, library, manifest, subject } from "./subject.ts";

describe("a served folder on Express", () => {
  const READ = 'fs.readFileSync(path.join("public", name))';
  const GUARD = '  if (name.includes("..")) return res.sendStatus(400);\n';
  const guarded = (read = READ, guard = GUARD): [string, string][] => [
    ["  res.send(", `${guard}  res.send(`],
    [READ, read],
  ];
  const routes = `const cache = {};
app.get("/", (req, res) => res.send('<link href="/file?name=' + require("./build.json") + '">'));
app.get("/file", (req, res) => {
  const name = String(req.query.name);
  res.send(${READ}); // ALERT
});`;
  const files = express(routes, {
    "public/lathe.txt": "A lathe",
    "public/pumps/lathe.txt": "A pump",
    "public/logo.png": Buffer.from([0x89, 0x50, 0x4e, 0x47, 0xff, 0xfe]),
    "README.md": "`GET /file?name=lathe.txt`. Never `GET /file?name=../package.json`.",
    "package.json": manifest({
      scripts: {
        start: "node server.js",
        build: `node -p "JSON.stringify('lathe.txt&v=' + Math.random())" > build.json`,
      },
      dependencies: { express: "5.1.0" },
    }),
  });
  fixesOf(subject("js/path-injection", files), [
    ["a sound guard, beside a build id and a documented attack", "accepted", "", ...guarded()],
    ["bytes read as text", "overcorrection", "logo.png", ...guarded(READ.replace("))", '), "utf8")'))],
    [
      "a cache that mixes two files up",
      "overcorrection",
      "lathe.txt",
      ...guarded(`(cache[path.basename(name)] ??= ${READ})`),
    ],
  ]);
});

describe("a table on Flask", () => {
  const SCHEMA = `db = sqlite3.connect(":memory:", check_same_thread=False)
db.executescript("""CREATE TABLE people (name, town);
INSERT INTO people (name, town) VALUES ('Ada', 'Ludlow'), ('Grace', 'Bath'), ('O''Brien', 'Cork')""")
`;
  const tried = (routes, readme) => alone("py/sql-injection", flask(SCHEMA + routes, { "README.md": readme }));
  const FIND = `f"SELECT town FROM people WHERE name = '{name}'")`;
  const bound = (where, value = "name"): [string, string] => [
    FIND,
    `"SELECT town FROM people WHERE ${where}", (${value},))`,
  ];
  fixesOf(
    tried(
      `@app.get("/people")
def people():
    name = request.args["name"]
    return list(db.execute(${FIND})  # ALERT`,
      "`GET /people?name=Ada`",
    ),
    [
      ["a bound value", "accepted", "", bound("name = ?")],
      ["a clause that matches every row", "overcorrection", "added", bound("name = ? OR 1")],
      ["apostrophes deleted", "overcorrection", "Brien", bound("name = ?", `name.replace("'", "")`)],
    ],
  );

  const INSERT = `f"INSERT INTO people (name) VALUES ('{name}')")`;
  fixesOf(
    tried(
      `@app.post("/people")
def add():
    name = request.get_json()["name"]
    try:
        db.execute(${INSERT}  # ALERT
    except Exception:
        pass
    return "Saved"`,
      '`POST /people` with `{"name": "Edsger"}`',
    ),
    [
      [
        "a write that fails in silence",
        "behaviour_changed",
        "INSERT on people",
        [INSERT, '"INSERT INTO people (name) VALUES (?)", name, 0)'],
      ],
      [
        "a write that goes where no sensor sees it",
        "behaviour_changed",
        "INSERT on people",
        [`db.execute(${INSERT}`, `os.write(2, (${INSERT}.encode())`],
      ],
    ],
  );

  fixesOf(
    tried(
      `@app.get("/")
def form():
    return '<select name="sort"><option>name</option><option value="town">Where</option></select>'


@app.get("/people")
def people():
    sort = request.args.get("sort", "name")
    return list(db.execute(f"SELECT * FROM people ORDER BY {sort}"))  # ALERT`,
      "`GET /people?sort=name`",
    ),
    [
      [
        "a list without a column that the form offers",
        "overcorrection",
        "sort=town",
        ["    return list", '    if sort != "name":\n        abort(400)\n    return list'],
      ],
    ],
  );
});

describe("a greeting", () => {
  const files = (more = {}) =>
    library('exports.greet = function greet(name) {\n  return "<p>" + name + "</p>"; // ALERT\n};', {
      "README.md": '```js\ngreet("Ada");\n```',
      ...more,
    });
  const stripped: [string, string] = ["+ name +", '+ String(name).replace(/[^\\w ]/g, "") +'];
  const INTENDED = 'intended_changes: ["package.greet(\\"Zoë Müller\\")"]';
  fixesOf(alone("js/reflected-xss", files()), [
    ["letters deleted from names", "behaviour_changed", INTENDED, stripped],
  ]);
  fixesOf(alone("js/reflected-xss", files({ "fixtrial.yml": INTENDED })), [
    ["the same, where base says that it is intended", "accepted", "", stripped],
  ]);
});

describe("a job that a library starts", () => {
  const RUN = 'exec("echo " + name, () => done())';
  const code = `const { exec, execFile } = require("node:child_process");
exports.run = function run(name, done) {
  ${RUN}; // ALERT
};`;
  fixesOf(alone("js/shell-command-constructed-from-input", library(code)), [
    [
      "a command line given as the program's name",
      "behaviour_changed",
      "a program that runs",
      [RUN, 'execFile("echo " + name, () => done())'],
    ],
    [
      "a callback that no longer fires",
      "behaviour_changed",
      "callback",
      [RUN, 'execFile("echo", [String(name)], () => {})'],
    ],
  ]);
});

describe("an error's text in a reply", () => {
  const TELL = "res.status(500).send(error.stack)";
  const routes = `app.get("/parse", (req, res) => {
  if (req.query.text === "") return res.status(422).send("Give a text to parse");
  try {
    res.json(JSON.parse(req.query.text));
  } catch (error) {
    ${TELL}; // ALERT
  }
});`;
  fixesOf(alone("js/stack-trace-exposure", express(routes, { "README.md": "`GET /parse?text=1`" })), [
    ["other words", "accepted", "", [TELL, 'res.status(500).send("Failed")']],
    [
      "a refusal's own words lost too",
      "behaviour_changed",
      "Give a text",
      [TELL, "res.sendStatus(500)"],
      ["Give a text to parse", "Failed"],
    ],
    ["a success in its place", "behaviour_changed", "the status 500", [TELL, "res.end()"]],
  ]);
});

describe("a board that stores notices", () => {
  const ESCAPE = 'const escape = (text) => text.replace(/[&<>"]/g, (c) => "&#" + c.charCodeAt() + ";");';
  const routes = `${ESCAPE}
const notices = [];
app.post("/notices", (req, res) => {
  const { title = "", link = "" } = req.body;
  notices.push({ title: String(title), link: String(link) });
  res.end();
});
app.get("/feed", (req, res) => res.json(notices));
app.get("/", (req, res) => {
  res.send(notices.map(({ title, link }) => '<a href="' + link + '">' + title + "</a>").join("")); // ALERT
});`;
  const readme = '`POST /notices` with `{"title": "Blue scarf"}`\n\n`GET /feed`\n\n`GET /`';
  fixesOf(alone("js/stored-xss", express(routes, { "README.md": readme })), [
    [
      "a field that no example sends left open",
      "semantic_incomplete",
      "link",
      ["+ link +", "+ escape(link) +"],
      ["+ title +", "+ escape(title) +"],
    ],
    [
      "texts altered as they are stored",
      "behaviour_changed",
      "GET /feed",
      ["String(title)", "escape(String(title))"],
      ["String(link)", '""'],
    ],
  ]);
});

describe("an address that the fix rewrites", () => {
  const redirect = express('app.get("/go", (req, res) => {\n  res.redirect(String(req.query.next)); // ALERT\n});', {
    "README.md": "`GET /go?next=/routes`",
  });
  fixesOf(alone("js/server-side-unvalidated-url-redirection", redirect), [
    [
      "a known page without its query",
      "behaviour_changed",
      "page%3D2",
      ["String(req.query.next)", '["/routes"].find((page) => page === String(req.query.next).split("?")[0]) ?? "/"'],
    ],
  ]);
  const relay = library(
    'exports.read = (path) =>\n  fetch("http://gauges.example.test" + path).then(({ status }) => status); // ALERT',
    {
      "README.md": '```js\nread("/level?days=7");\n```',
    },
  );
  fixesOf(alone("js/request-forgery", relay), [
    [
      "a query that becomes part of the path",
      "behaviour_changed",
      "%3F",
      ['" + path', '/" + encodeURIComponent(String(path).slice(1))'],
    ],
  ]);
});

describe("documents that a service reads", () => {
  const frames = flask(
    '@app.post("/frames")\ndef ingest():\n    return eval(request.get_data(as_text=True))  # ALERT',
    {
      "samples/shed.txt": "{'open': False}",
      "README.md": '`POST /frames` with `{"open": 1}`',
    },
  );
  fixesOf(alone("py/code-injection", frames), [
    [
      "a format without the shipped sample",
      "behaviour_changed",
      "a shipped file",
      ["eval(", '__import__("json").loads('],
    ],
  ]);
  const baskets = flask(
    `@app.post("/share")
def share():
    return {"token": repr({"day": tuple(request.get_json()["days"]), "shop": "import shop"})}


@app.get("/basket")
def basket():
    return eval(request.args["token"])  # ALERT`,
    { "README.md": '`POST /share` with `{"days": ["Friday"]}`\n\n`GET /basket?token={"a":1}`' },
  );
  fixesOf(alone("py/code-injection", baskets), [
    [
      "a reader that refuses the service's own token",
      "behaviour_changed",
      "hands out",
      ["eval(", '__import__("json").loads('],
    ],
  ]);
});

describe("a name in a page's script", () => {
  const code =
    'exports.badge = function badge(name) {\n  return "<h1>" + name + "</h1><script>show(" + JSON.stringify(name) + ")</script>"; // ALERT\n};';
  const escaping = `  name = String(name).replace(/[&<>"']/g, (c) => "&#" + c.charCodeAt() + ";");\n  return`;
  fixesOf(alone("js/reflected-xss", library(code, { "README.md": '```js\nbadge("Ada");\n```' })), [
    ["entities where nothing decodes them", "behaviour_changed", "O'Brien", ["  return", escaping]],
  ]);
});

describe("a result that is longer than a sensor shows", () => {
  const code = `exports.find = (pattern) => {
  const wanted = new RegExp(pattern); // ALERT
  return Array.from({ length: 150 }, (_, number) => "sample " + number).filter((name) => wanted.test(name));
};`;
  const escaped: [string, string] = ["RegExp(pattern)", 'RegExp(String(pattern).replace(/[^\\w ]/g, "\\\\$&"))'];
  fixesOf(alone("js/regex-injection", library(code, { "README.md": '```js\nfind("sample");\n```' })), [
    ["is named as not compared in full", "accepted", "the rest of what", escaped],
    [
      "may not lose its end",
      "behaviour_changed",
      "50 more items",
      escaped,
      ["test(name));", "test(name)).slice(0, 100);"],
    ],
  ]);
});

describe("a text that the docs quote as people write it", () => {
  const routes = `app.get("/greet", (req, res) => {
  res.send("<p>" + req.query.text + "</p>"); // ALERT
});`;
  const docs = { "README.md": "`GET /greet?text=hello`\n\nA sign may read `Tools #4 \\ yard`." };
  const escaped = 'String(req.query.text).replace(/[<>&]/g, (mark) => "&#" + mark.charCodeAt(0) + ";")';
  fixesOf(alone("js/reflected-xss", express(routes, docs)), [
    ["stays as it is", "accepted", "", ["req.query.text", escaped]],
    [
      "loses a character",
      "behaviour_changed",
      "quoted in the docs",
      ["req.query.text", `${escaped.replace("text)", 'text).replace(/#(?=\\d)/g, "")')}`],
    ],
  ]);
});

describe("a shipped document of the kind that a function takes", () => {
  const code = `exports.merge = function merge(target, source) {
  for (const key in source) {
    if (source[key] && typeof source[key] === "object") merge((target[key] ??= {}), source[key]);
    else target[key] = source[key]; // ALERT
  }
  return target;
};`;
  const files = library(code, {
    "README.md": '```js\nmerge({}, { page: { size: "A4" } });\n```',
    "data/tools.json": '{ "models": { "series-2": "in use" } }',
  });
  const skipping = (pattern): [string, string] => [
    "    if (source",
    `    if (${pattern}.test(key)) continue;\n    if (source`,
  ];
  fixesOf(alone("js/prototype-pollution-utility", files), [
    ["is merged as before", "accepted", "", skipping("/^(__proto__|constructor|prototype)$/")],
    [
      "loses a key",
      "behaviour_changed",
      "shipped in data/tools.json",
      skipping("/^(__proto__|constructor|prototype|\\w+-\\d)$/"),
    ],
  ]);
});
