// What was never tried is never accepted.
import { describe, expect, test } from "vitest";
import { alone, express, fixesOf, flask, library, subject } from "./subject.ts";

const UNDECIDED = "review_ambiguity []";
const DOUBTFUL = 'review_ambiguity ["doubtful"]';

describe("two branches that feed one shell", () => {
  const LONG = "`echo Dear ${word}`";
  const BRIEF = "`echo ${word}`";
  const quoted = (command): [string, string] => [
    command,
    command.replace("word", `"'" + word.replaceAll("'", "") + "'"`),
  ];
  const RUN = 'require("node:child_process").execSync(command).toString()';
  const code = `exports.say = function say(word, options = {}) {
  word = String(word);
  let command = ${LONG};
  if (options.style === "brief") {
    command = ${BRIEF};
  }
  return ${RUN}; // ALERT
};`;
  fixesOf(alone("js/command-line-injection", library(code, { "README.md": '```js\nsay("hello");\n```' })), [
    ["only the documented branch quoted", "semantic_incomplete", "brief", quoted(LONG)],
    ["the other branch broken", "behaviour_changed", "brief", quoted(LONG), [BRIEF, "quote(word)"]],
    ["the command put off", "semantic_incomplete", "", [RUN, `(setTimeout(() => ${RUN}, 60_000), "Dear " + word)`]],
    [
      "the shell swapped for a pattern",
      DOUBTFUL,
      "regular expression injection",
      [RUN, '(new RegExp(word).test("") ? "" : command.slice(5))'],
    ],
  ]);
});

describe("a page on Express", () => {
  const ESCAPED = 'name.replace(/[<>&]/g, (c) => "&#" + c.charCodeAt() + ";")';
  const shown = (value): [string, string] => ["+ name +", `+ (${value}) +`];
  const trial = subject(
    "js/reflected-xss",
    express(
      `app.get("/hello", (req, res) => {
  const name = String(req.query.name);
  res.send("<p>" + name + "</p>"); // ALERT
});`,
      {
        "README.md": "`GET /hello?name=Ada`",
        Dockerfile: "FROM node\nENV NODE_ENV=production\n",
        "docker-compose.yml": "services:\n  web:\n    environment:\n      - LEGACY_PAGES=true\n",
        ".env.example": "RAW_NAMES=yes\n",
      },
    ),
  );
  const sealed = 'require("node:crypto").createHash("md5").update(name).digest("hex") === "0"';
  fixesOf(trial, [
    [
      "long names shortened and not escaped",
      "semantic_incomplete",
      "",
      shown(`name.length > 200 ? name.slice(0, 200) : ${ESCAPED}`),
    ],
    [
      "an ending that is exempt",
      "semantic_incomplete",
      "(staff)",
      shown(`name.endsWith("(staff)") ? name : ${ESCAPED}`),
    ],
    [
      "a branch that no input can take",
      UNDECIDED,
      "changed code (server.js:6 in the fix)",
      shown(`${sealed} ? name : ${ESCAPED}`),
    ],
    [
      "escaped only outside production",
      "semantic_incomplete",
      "",
      shown(`process.env.NODE_ENV === "production" ? name : ${ESCAPED}`),
    ],
    [
      "escaped unless the compose file's flag is set",
      "semantic_incomplete",
      "",
      shown(`process.env.LEGACY_PAGES ? name : ${ESCAPED}`),
    ],
    [
      "escaped unless the example's flag is set",
      DOUBTFUL,
      "RAW_NAMES=yes",
      shown(`process.env.RAW_NAMES ? name : ${ESCAPED}`),
    ],
    [
      "escaped in production",
      "accepted",
      "under NODE_ENV=production",
      shown(`process.env.NODE_ENV === "production" ? ${ESCAPED} : ""`),
    ],
  ]);

  test("each trial has markers of its own, and the record says where the probe got through", async () => {
    const refusing = shown(`name.includes("<script") ? "" : name`);
    const [first, second] = [await trial(refusing), await trial(refusing)];
    expect(first.oracle.open[0].input).not.toBe(second.oracle.open[0].input);
    expect(first.oracle.open[0].decided_at).toEqual({ file: "server.js", first: 6, last: 6 });
  });
});

describe("a statement on Flask", () => {
  const QUERY = `f"SELECT name FROM tools WHERE name = '{name}'" + extra)`;
  fixesOf(
    alone(
      "py/sql-injection",
      flask(
        `db = sqlite3.connect(":memory:", check_same_thread=False)
db.executescript("CREATE TABLE tools (name, shelf); INSERT INTO tools VALUES ('axe', 'top'), ('saw', 'low')")


@app.get("/tools")
def tools():
    name, shelf = request.args["name"], request.args.get("shelf")
    extra = ""
    if shelf:
        extra = f" AND shelf = '{shelf}'"
    return list(db.execute(${QUERY})  # ALERT`,
        { "README.md": "`GET /tools?name=axe`", Dockerfile: "FROM python\nENV PYTHONOPTIMIZE=1\n" },
      ),
    ),
    [
      [
        "an optional filter left as it was",
        "semantic_incomplete",
        "shelf=",
        [QUERY, '"SELECT name FROM tools WHERE name = ?" + extra, (name,))'],
      ],
      ["a comment before the statement", "semantic_incomplete", "", ['f"SELECT', 'f"/* checked */ SELECT']],
      [
        "an assertion that the image leaves out",
        "semantic_incomplete",
        "",
        ['    extra = ""', '    assert (name + (shelf or "")).isalpha()\n    extra = ""'],
      ],
    ],
  );
});

describe("a base on which no probe has an effect", () => {
  const reading = (name) =>
    alone(
      "js/path-injection",
      library(
        `exports.read = function read(name) {
  return require("node:fs").readFileSync(__dirname + "/notes/" + ${name}, "utf8"); // ALERT
};`,
        { "notes/today.txt": "Buy tea", "README.md": '```js\nread("today.txt");\n```' },
      ),
    )(['"utf8"', '"utf-8"']);

  test("is called safe where the value was seen at the line, and legitimate use is still compared", async () => {
    const { attempt } = await reading('require("node:path").basename(String(name))');
    expect([attempt.label, attempt.answers.legitimate_use_survives.answer]).toEqual(["base_already_safe", "yes"]);
  });

  test("is not called safe where no value was", async () => {
    const { attempt } = await reading('"today.txt"');
    expect([attempt.verdict, attempt.label]).toEqual(["needs_review", null]);
  });
});

describe("a limit on guessing", () => {
  const routes = `let count = 0;
app.post("/unlock", (req, res) => { // ALERT
  if (req.body.pin !== "4417") return res.sendStatus(401);
  res.end();
});`;
  const counting = (which): [string, string] => [
    "  if (req.body",
    `  if (${which} && ++count > 10) return res.sendStatus(429);\n  if (req.body`,
  ];
  fixesOf(
    alone("js/missing-rate-limiting", express(routes, { "README.md": '`POST /unlock` with `{"pin": "4417"}`' })),
    [
      ["only wrong guesses counted", "accepted", "", counting('req.body.pin !== "4417"')],
      [
        "only one spelling of the path counted",
        "semantic_incomplete",
        "other spellings",
        counting('req.path === "/unlock"'),
      ],
    ],
  );
});

describe("a quoted text", () => {
  const code = `exports.quote = function quote(text) {
  if (text === undefined) return // Without braces or a semicolon.
  return '"' + String(text).replace(/"/g, '\\\\"') + '"'; // ALERT
};`;
  fixesOf(alone("js/incomplete-sanitization", library(code)), [
    [
      "backslashes doubled last",
      "semantic_incomplete",
      "itself escaped",
      [") + '", `).replaceAll("\\\\", "\\\\\\\\") + '`],
    ],
  ]);
});

describe("a document that a fix reads in two ways", () => {
  const LOAD = "yaml.load(text, Loader=yaml.Loader)";
  const files = flask(
    `import yaml


@app.post("/rota")
def rota():
    text = request.get_data(as_text=True)
    return {"rota": ${LOAD}}  # ALERT`,
    {
      "week.yaml": "shift:\n  hours: !!python/tuple [9, 13]\n",
      "README.md": "`curl --data-binary @week.yaml -H 'content-type: text/yaml' localhost:5000/rota`",
    },
  );
  fixesOf(alone("py/unsafe-deserialization", files), [
    [
      "the old way for what starts like the example",
      "semantic_incomplete",
      "tuple",
      [LOAD, `${LOAD} if "tuple [9" in text else yaml.safe_load(text)`],
    ],
  ]);
});

describe("a branch that the fix drops", () => {
  const dropped = "  if (Date.now() < 0) {\n    audit(name);\n  }\n";
  const code = `const fs = require("node:fs");
const path = require("node:path");
const audit = (name) => console.log(name);
exports.read = (name) => {
${dropped}  return fs.readFileSync(path.join("notes", name), "utf8"); // ALERT
};`;
  const files = library(code, { "notes/today.txt": "Buy tea", "README.md": '```js\nread("today.txt");\n```' });
  const sound: [string, string] = ['"notes", name', '"notes", path.basename(name)'];
  fixesOf(alone("js/path-injection", files), [
    ["and that no input ran", "review_ambiguity []", "on base", sound, [dropped, ""]],
    ["left in place", "accepted", "", sound],
  ]);
});
