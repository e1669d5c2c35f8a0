// A service with five handlers that each read a named file, in two languages.
import { fileWith } from "../support/example.ts";
import { makeRepository } from "../support/repository.ts";

export const HANDLERS = ["manuals", "invoices", "logos", "reports", "terms"];
const DATA = {
  "data/hello.txt": "hello\n",
  "README.md": HANDLERS.map((name) => `GET /${name}?name=hello.txt`).join("\n"),
};

export const node = {
  name: "Node",
  helper: "safeJoin",
  helperFile: "src/paths.js",
  fileOf: (name: string) => `src/routes/${name}.js`,
  sinkLine: 7,
  handler: (helper?: string, from = "../paths.js") => `const fs = require("node:fs");
const path = require("node:path");
${helper ? `const { ${helper} } = require("${from}");` : ""}
module.exports = function handle(req, res) {
  const name = new URL(req.url, "http://localhost").searchParams.get("name");
  const file = ${helper ?? "path.join"}(path.resolve("data"), name);
  res.end(fs.readFileSync(file));
};
`,
  helperText: (sound = true) => `const path = require("node:path");
function safeJoin(root, name) {
  const file = path.resolve(root, name);
  if (!file.startsWith(root${sound ? " + path.sep" : ""})) throw new Error("outside the folder");
  return file;
}
module.exports = { safeJoin };
`,
  rest: {
    "package.json": JSON.stringify({ name: "shop", scripts: { start: "node src/server.js" } }),
    "src/server.js": `const http = require("node:http");
const routes = {
${HANDLERS.map((name) => `  "/${name}": require("./routes/${name}.js"),`).join("\n")}
};
http.createServer((req, res) => {
  try {
    routes[req.url.split("?")[0]](req, res);
  } catch {
    res.writeHead(404).end();
  }
}).listen(process.env.PORT);
`,
  },
};

export const python = {
  name: "Python",
  helper: "safe_join",
  helperFile: "paths.py",
  fileOf: (name: string) => `routes/${name}.py`,
  sinkLine: 7,
  handler: (helper?: string) => `import os
from urllib.parse import parse_qs, urlparse
${helper ? `from paths import ${helper}` : ""}
def handle(request):
    name = parse_qs(urlparse(request.path).query)["name"][0]
    file = ${helper ?? "os.path.join"}(os.path.abspath("data"), name)
    with open(file, "rb") as stream:
        return stream.read()
`,
  helperText: (sound = true) => `import os
def safe_join(root, name):
    file = os.path.realpath(os.path.join(root, name))
    if not file.startswith(root${sound ? " + os.sep" : ""}):
        raise ValueError("outside the folder")
    return file
`,
  rest: {
    "requirements.txt": "",
    "routes/__init__.py": "",
    "app.py": `import os
from http.server import BaseHTTPRequestHandler, HTTPServer
from routes import ${HANDLERS.join(", ")}

ROUTES = {${HANDLERS.map((name) => `"/${name}": ${name}.handle`).join(", ")}}

class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        try:
            status, body = 200, ROUTES[self.path.split("?")[0]](self)
        except Exception:
            status, body = 404, b""
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body)

if __name__ == "__main__":
    HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
`,
  },
};

export function shop(language = node, more = {}) {
  const { fileOf, handler, helper, helperFile, helperText, rest } = language;
  const handlers = (names: string[], through?: string) =>
    Object.fromEntries(names.map((name) => [fileOf(name), handler(through)]));
  const repository = makeRepository({ ...DATA, ...rest, ...handlers(HANDLERS), ...more });
  return {
    ...repository,
    options: { repo: repository.dir, stateDir: repository.stateDir },
    handlers,
    /** The files of a fix that writes the helper and uses it in these handlers. */
    fixOf: (names = ["manuals"], sound = true) => ({ [helperFile]: helperText(sound), ...handlers(names, helper) }),
  };
}

export function memory(fact: string, ...cited: [string, number, number][]) {
  return JSON.stringify({
    type: "memory",
    version: 1,
    scope: { type: "repository", repository: { host: "github.com", owner: "acme", name: "shop" } },
    subject: "security",
    fact,
    reason: "Learnt from a fix.",
    citations: cited.map(([path, lineStart, lineEnd]) => ({ type: "file", path, lineStart, lineEnd })),
  });
}

export const factsFile = (...lines: string[]) => fileWith(`${lines.join("\n")}\n`, "memories.jsonl");

export const factAbout = ({ helper, helperFile, fileOf } = node) =>
  memory(`User-supplied paths go through ${helper}()`, [helperFile, 2, 6], [fileOf("manuals"), 6, 7]);
