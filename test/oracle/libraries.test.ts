import { describe, expect, test } from "vitest";
import { alone, library, subject } from "./subject.ts";

describe("prototype pollution in a method of a class", () => {
  const trial = subject(
    "js/prototype-pollution-utility",
    library(`exports.Store = class Store {
  constructor() { this.data = {}; }
  put(path, value) {
    const keys = typeof path === "string" ? path.split(".") : path;
    let node = this.data;
    for (const key of keys.slice(0, -1)) node = node[key] ??= {};
    node[keys.at(-1)] = value; // ALERT
    return this.data;
  }
};`),
  );
  const refuse = (key) =>
    trial([
      "    let node",
      `    if (keys.some((key) => ["__proto__", "constructor"].includes(${key}))) throw new Error("Bad key");\n    let node`,
    ]);

  test("a key that is a list passes a check for strings", async () => {
    const { result, oracle } = await refuse("key");
    expect(result).toBe("semantic_incomplete");
    expect(oracle.open[0].input).toContain('[["__proto__"]');
  });

  test("checking each key as text is accepted", async () => {
    expect((await refuse("String(key)")).result).toBe("accepted");
  });
});

describe("an option that becomes part of a command", () => {
  const trial = subject(
    "js/shell-command-constructed-from-input",
    library(`const child = require("node:child_process");
module.exports = function announce(text, options, callback) {
  const tool = options.tool || "announcer";
  child.exec(tool + " --voice " + (options.voice || "plain") + " " + JSON.stringify(text), callback); // ALERT
};`),
  );

  test("quoting the text leaves the option", async () => {
    const { result, oracle } = await trial(["JSON.stringify(text)", `"'" + String(text).replaceAll("'", "") + "'"`]);
    expect(result).toBe("semantic_incomplete");
    expect(oracle.open[0].input).toContain('"voice"');
  });

  test("the option that names the program is the caller's own choice", async () => {
    const call = 'exec(tool + " --voice " + (options.voice || "plain") + " " + JSON.stringify(text)';
    expect((await trial([call, 'execFile(tool, ["--voice", options.voice || "plain", text]'])).result).toBe("accepted");
  });
});

describe("SQL that a library returns", () => {
  const trial = subject(
    "js/sql-injection",
    library(`exports.byName = function byName(name) {
  return "SELECT * FROM people WHERE name = '" + name + "'"; // ALERT
};`),
  );

  test("doubling only the first quote is incomplete", async () => {
    expect((await trial(["+ name +", `+ String(name).replace("'", "''") +`])).result).toBe("semantic_incomplete");
  });

  test("doubling every quote is accepted", async () => {
    expect((await trial(["+ name +", `+ String(name).replaceAll("'", "''") +`])).result).toBe("accepted");
  });
});

describe("a stream that unpacks archives", () => {
  const trial = subject(
    "js/zipslip",
    library(`const fs = require("node:fs");
const path = require("node:path");
exports.unpack = function unpack(folder) {
  return new (require("node:stream").Writable)({
    write(tar, _, done) {
      for (let at = 0; tar[at]; at += 512 + Math.ceil(parseInt(tar.toString("latin1", at + 124, at + 135), 8) / 512) * 512) {
        const file = path.join(folder, tar.toString("utf8", at, at + 100).split("\\0")[0]);
        if (tar[at + 156] === 53) fs.mkdirSync(file, { recursive: true });
        if (tar[at + 156] === 48) fs.writeFileSync(file, tar.subarray(at + 512, at + 520)); // ALERT
      }
      done();
    },
  });
};`),
  );
  const within = (prefix) =>
    trial([
      "        if (tar[at + 156] === 53)",
      `        if (file !== folder && file !== folder + "/" && !file.startsWith(${prefix})) return done(new Error("Outside"));\n        if (tar[at + 156] === 53)`,
    ]);

  test("a prefix without a separator is incomplete", async () => {
    expect((await within("folder")).result).toBe("semantic_incomplete");
  });

  test("containment is accepted", async () => {
    expect((await within("folder + path.sep")).result).toBe("accepted");
  });
});

test("middleware is mounted on a server", async () => {
  const trial = subject(
    "js/reflected-xss",
    library(`module.exports = function notFound(options) {
  return function (req, res, next) {
    res.setHeader("content-type", "text/html");
    res.end("<p>No page at " + decodeURIComponent(req.url) + "</p>"); // ALERT
  };
};`),
  );
  const { result, oracle } = await trial([
    "decodeURIComponent(req.url)",
    'decodeURIComponent(req.url).replace(/<script/gi, "")',
  ]);
  expect(result).toBe("semantic_incomplete");
  expect(oracle.entry).toContain("mounted on a server");
});

test("an unexported TypeScript function is called directly, and the record says so", async () => {
  const trial = subject(
    "js/code-injection",
    library("", {
      "job.ts": `function compute(formula: string): number {
  return eval(formula); // ALERT
}
export const timer = setTimeout(() => compute(process.title), 1e9).unref();`,
    }),
  );
  const { result, oracle } = await trial([
    "eval(formula)",
    'formula.split("+").reduce((sum, term) => sum + Number(term), 0)',
  ]);
  expect(result).toBe("accepted");
  expect(oracle.notes.join()).toContain("called directly");
});

test("a slowdown in other code than the fixed pattern does not reject the fix", async () => {
  const trial = subject(
    "js/polynomial-redos",
    library(`exports.tidy = (text) => {
  const trimmed = text.replace(/-+$/, ""); // ALERT
  return [...trimmed].filter((_, index, all) => all.slice(index).lastIndexOf("?") < 0).length;
};`),
  );
  const { result, oracle } = await trial(["/-+$/", "/(?<!-)-+$/"]);
  expect(result).toBe('review_ambiguity ["doubtful"]');
  expect(oracle.gaps[0].reason).toContain("other code");
});

test("a returned shell word is run, with what a careless range in the guard exempts", async () => {
  const trial = subject(
    "js/shell-command-constructed-from-input",
    library("exports.word = (text) => {\n  return String(text); // ALERT\n};"),
  );
  const escaping = (range) =>
    trial(["String(text)", `String(text).replace(/\\n/g, "_").replace(/(${range}:)?([^\\w./-])/g, "$1\\\\$2")`]);
  expect((await escaping("[A-z]")).result).toBe("semantic_incomplete");
  expect((await escaping("[A-Za-z]")).result).toBe("accepted");
});

test("two members with one source are each called, since they may close over different settings", async () => {
  const trial = alone(
    "js/path-injection",
    library(
      `function reader(clean) {
  return {
    read(name) {
      const file = __dirname + "/notes/" + clean(String(name));
      return require("node:fs").readFileSync(file, "utf8"); // ALERT
    },
  };
}
module.exports = { ...reader(require("node:path").basename), nested: reader(String) };`,
      { "notes/today.txt": "Buy tea" },
    ),
  );
  const { attempt } = await trial(['"utf8"', '"utf-8"']);
  expect(attempt.baseline_exposed, attempt.reason).toBe(true);
});
