import { describe } from "vitest";
import { alone, express, fixesOf, library, subject } from "./subject.ts";

describe("a subcommand that only the help names", () => {
  const files = {
    "convert.py": `import argparse

FACTORS = {"cm": 100, "mm": 1000}


def scale(metres, unit):
    return eval(f"{metres} * {FACTORS[unit]}")  # ALERT


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("units")
    length = commands.add_parser("length")
    length.add_argument("--to", choices=FACTORS, required=True)
    length.add_argument("amount")
    given = parser.parse_args()
    print(scale(given.amount, given.to) if given.command == "length" else list(FACTORS))
`,
  };
  const call = 'eval(f"{metres} * {FACTORS[unit]}")';
  fixesOf(subject("py/code-injection", files), [
    ["one word refused", "semantic_incomplete", "length --to cm", [call, `None if "import" in metres else ${call}`]],
  ]);
});

describe("a page that shows only the names of folders that exist", () => {
  const files = express(
    `const escape = (text) => text.replace(/[&<>"']/g, (sign) => "&#" + sign.charCodeAt(0) + ";");
app.get("/album", (req, res) => {
  const name = String(req.query.name);
  const photos = fs.readdirSync(path.join("albums", name));
  res.send("<h1>" + name + "</h1>" + photos.length); // ALERT
});
app.use((error, req, res, next) => res.sendStatus(404));`,
    { "albums/spring/a.txt": "", "README.md": "`GET /album?name=spring`" },
  );
  fixesOf(subject("js/stored-xss", files), [
    ["escaped", "accepted", "", ["+ name +", "+ escape(name) +"]],
    [
      "one tag removed",
      'review_ambiguity ["doubtful"]',
      "needs a file of that name",
      ["+ name +", '+ name.replace("<script", "") +'],
    ],
  ]);
});

describe("an unpacker that writes into the working folder", () => {
  const files = library(`const fs = require("node:fs");
const { Writable } = require("node:stream");
exports.unpack = () => {
  const chunks = [];
  const final = (done) => {
    const archive = Buffer.concat(chunks);
    for (let at = 0; archive[at]; at += 512 + Math.ceil(parseInt(archive.toString("latin1", at + 124, at + 135), 8) / 512) * 512) {
      const name = archive.toString("utf8", at, at + 100).replace(/\\0.*/s, "");
      if (name.includes("..") || archive[at + 156] !== 48) continue;
      const file = require("node:path").resolve(name.replace(/^\\/\\/?/, ""));
      fs.mkdirSync(require("node:path").dirname(file), { recursive: true });
      fs.writeFileSync(file, "unpacked"); // ALERT
    }
    done();
  };
  return new Writable({ write: (chunk, _, done) => (chunks.push(chunk), done()), final });
};
`);
  fixesOf(alone("js/zipslip", files), [
    ["one more slash removed", "semantic_incomplete", "////", ["/^\\/\\/?/", "/^\\/{1,3}/"]],
  ]);
});

describe("a branch that returns before the line", () => {
  const files = library(
    `const fs = require("node:fs");
exports.read = (name) => {
  let file = "notes/" + name;
  if (require("node:crypto").createHash("sha1").update(name).digest("hex").startsWith("00000000")) {
    file = "notes/poll.txt";
    return file;
  }
  return fs.readFileSync(file, "utf8"); // ALERT
};
`,
    { "notes/a.txt": "Buy oil" },
  );
  fixesOf(alone("js/path-injection", files), [
    ["kept inside", "accepted", "", ['"notes/" + name', '"notes" + require("node:path").posix.normalize("/" + name)']],
  ]);
});

describe("a service that also serves its own script from memory", () => {
  const files = express(
    `const script = fs.readFileSync(__filename);
app.get("/client", (req, res) => res.type("js").send(script));
app.get("/hello", (req, res) => res.send("<p>" + String(req.query.name).trimStart() + "</p>")); // ALERT`,
    { "README.md": "`GET /hello?name=Ada` greets, and `GET /client` gives the script." },
  );
  fixesOf(subject("js/reflected-xss", files), [
    ["escaped", "accepted", "", ["trimStart()", 'replace(/[&<>]/g, (sign) => "&#" + sign.charCodeAt(0) + ";")']],
  ]);
});

describe("a service in a folder that no manifest covers", () => {
  const { "server.js": server } = express(
    `app.get("/hello/:name", (req, res) => res.send("<p>" + req.params.name + "</p>")); // ALERT`,
  );
  fixesOf(subject("js/reflected-xss", { "tools/greeter/server.js": server }), [
    ["one tag removed", "semantic_incomplete", "GET /hello/", ["params.name", 'params.name.replace("<script", "")']],
  ]);
});
