import { describe } from "vitest";
import { alone, fixesOf, manifest } from "./subject.ts";

describe("a Fastify plug-in that needs a folder, with the line behind a setting", () => {
  const trial = alone("js/server-side-unvalidated-url-redirection", {
    "package.json": manifest({
      main: "index.js",
      devDependencies: { fastify: "5.6.1" },
      dependencies: { "fastify-plugin": "5.0.1" },
    }),
    "index.js": `async function folders(fastify, opts) {
  if (!require("node:fs").existsSync(opts.root)) throw new Error("root is required");
  fastify.get("/*", (request, reply) => {
    if (opts.redirect === true) {
      return reply.redirect(request.raw.url + "/"); // ALERT
    }
    return reply.send("A folder");
  });
}
module.exports = require("fastify-plugin")(folders);
`,
  });
  const cleaned = (pattern: string): [string, string] => ["raw.url +", `raw.url.replace(${pattern}, "/") +`];
  fixesOf(trial, [
    ["one slash at the start", "accepted", "", cleaned(String.raw`/^[/\\]+/`)],
    ["two become one", "semantic_incomplete", "", cleaned(String.raw`/^\/\//`)],
  ]);
});

describe("a Flask extension that logs below the default level", () => {
  const trial = alone("py/log-injection", {
    "requirements.txt": "flask==3.1.0\n",
    "visits/__init__.py": `import logging

from flask import request

LOG = logging.getLogger(__name__)


class Visits:
    def __init__(self, app=None):
        if app is not None:
            app.after_request(_note)


def _note(response):
    LOG.debug("Visit of %s", request.path)  # ALERT
    return response
`,
  });
  fixesOf(trial, [
    ["written as a literal", "accepted", "", ["%s", "%r"]],
    ["only line feeds go", "semantic_incomplete", "", ["request.path)", String.raw`request.path.replace("\n", ""))`]],
  ]);
});

describe("a command that works only with the words that its docs give", () => {
  const trial = alone("py/code-injection", {
    "README.md": "```sh\nfinder Maps owls\n```\n",
    "finder/cli.py": `import sys


class Engine:
    Maps = staticmethod(lambda query: f"maps for {query}")


if __name__ == "__main__":
    engine, query = sys.argv[1:]
    print(eval(f"Engine.{engine}('{query}')"))  # ALERT
`,
  });
  fixesOf(trial, [
    ["a plain call", "accepted", "", [`eval(f"Engine.{engine}('{query}')")`, "vars(Engine)[engine](query)"]],
  ]);
});

describe("a slow pattern that another function hands to the alert's line", () => {
  const filler = Array.from({ length: 450 }, (_, at) => `def part${at}(): return ${at}`).join("\n");
  const trial = alone("py/redos", {
    "lexer/__init__.py": `import re


def _match(pattern, text):
    return re.match(pattern, text, re.X) is not None  # ALERT


${filler}


def is_tag(text):
    pattern = r"""
        <%tag   # opens
        (?:".*?")*   # values
        >
    """
    return _match(pattern, text)
`,
  });
  fixesOf(trial, [["as slow as before", "semantic_incomplete", "", ['(?:".*?")*', '(?:".*?"|,)*']]]);
});
