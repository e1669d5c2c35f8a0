import { describe, expect, test } from "vitest";
import { alone, fixesOf, library, manifest } from "./subject.ts";

const fastapi = (code: string, files = {}) => ({ "requirements.txt": "fastapi\n", "routes.py": code, ...files });

describe("a guard from a package that has no manifest", () => {
  const trial = (name: string) =>
    alone("js/missing-rate-limiting", {
      "form.txt": "Your name",
      "server.js": `const limit = require("${name}");
const app = require("express")();
app.get("/form", (req, res) => res.send(require("node:fs").readFileSync("form.txt"))); // ALERT
`,
    })([`"/form", `, `"/form", limit({ max: 10 }), `]);

  test("is installed if it is well known", async () => {
    expect((await trial("express-rate-limit")).result).toBe("accepted");
  });

  test("cannot reject the fix while it is a stand-in", async () => {
    const { attempt } = await trial("house-limiter");
    expect(attempt.verdict).toBe("needs_review");
    expect(attempt.reason).toContain("house-limiter, which had only a stand-in");
  });
});

describe("a router that a function makes, whose route lists a folder once a stamp is fresh", () => {
  const trial = alone(
    "py/path-injection",
    fastapi(`import os
import time
from fastapi import APIRouter, HTTPException, Request

def build():
    router = APIRouter(prefix="/api/shelves")

    @router.get("/{shelf}")
    def show(shelf: str, stamp: str, request: Request):
        request.app.state.counter.add()
        if time.time() - float(stamp) > 3600:
            return []
        return os.listdir(os.path.join("data", "shelves", shelf))  # ALERT

    return router
`),
  );
  const refusing = (condition: string): [string, string] => [
    "        return os.listdir",
    `        if ${condition}:\n            raise HTTPException(403)\n        return os.listdir`,
  ];

  fixesOf(trial, [
    ["refusing the parent", "accepted", "", refusing(`shelf == ".."`)],
    ["refusing only separators", "semantic_incomplete", "was listed", refusing(`"/" in shelf`)],
  ]);
});

test("a name that the declared release of a package lacks fails the fix, though no input gets to the line", async () => {
  const trial = alone("py/url-redirection", {
    "requirements.txt": "flask==3.1.0\nwerkzeug==3.1.3\n",
    "app.py": `from flask import redirect
def leave(target):
    if hash(target) == 7301:
        return redirect(target)  # ALERT
`,
  });
  const { result } = await trial(["from flask", "from werkzeug.urls import url_parse\nfrom flask"]);
  expect(result).toBe("build_failure");
});

test("a mail server's client fails at once, and its error is no behaviour to keep", async () => {
  const trial = alone(
    "py/stack-trace-exposure",
    fastapi(`import imaplib
from fastapi import FastAPI

app = FastAPI()

def check(user):
    if not user:
        return "Nothing to check"
    try:
        imaplib.IMAP4_SSL("mail.example.test")
        return "Connected"
    except Exception as error:
        return str(error)

@app.get("/check")
def route(user: str = ""):
    return {"said": check(user)}  # ALERT
`),
  );
  expect((await trial(["str(error)", `"Failed"`])).result).toBe("accepted");
});

test("a client that is handed the line's setting is installed", async () => {
  const trial = alone("js/disabling-certificate-validation", {
    ...library(`const https = require("node:https");
const get = require("node-fetch");
exports.ask = async (url) => {
  const agent = new https.Agent({ rejectUnauthorized: false }); // ALERT



  // The request is made some lines further on.

  return (await get(url, { agent })).status;
};
`),
    "package.json": manifest({ main: "index.js", dependencies: { "node-fetch": "2.7.0" } }),
  });
  expect((await trial(["{ rejectUnauthorized: false }", ""])).result).toBe("accepted");
});

test("a value that base names in a comparison has to go on working", async () => {
  const trial = alone(
    "js/incomplete-url-substring-sanitization",
    library(`exports.kindOf = (url) => {
  if (!url && url !== "") throw new Error("No address");
  return url.includes("relay.test") ? "relay" : "plain"; // ALERT
};
`),
  );
  const { result } = await trial([
    `url.includes("relay.test")`,
    `new URL(url, url && "http://x").host === "relay.test"`,
  ]);
  expect(result).toBe("behaviour_changed");
});

test("a result that waits for a server for ever is no stall", async () => {
  const trial = alone(
    "js/shell-command-constructed-from-input",
    library(`exports.job = () => ({
  then() {},
  say(words) {
    return require("node:child_process").execSync("echo " + words).toString(); // ALERT
  },
});
`),
  );
  expect((await trial([`execSync("echo " + words)`, `execFileSync("echo", [String(words)])`])).result).toBe("accepted");
});
