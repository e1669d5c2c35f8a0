import { describe, expect, test } from "vitest";
import { verify } from "../../src/index.ts";
import { readIntactRecord } from "../../src/record/store.ts";
import { type Files, makeRepository } from "../support/repository.ts";

const ALERT = /(\/\/|#) ALERT/;
export const manifest = (fields) => JSON.stringify({ name: "subject", version: "1.0.0", ...fields });

/** A service around a handler that gets `url`, `body`, `req` and `res`, and returns text or data to send. */
export function service(handler: string, files: Files = {}, top = ""): Files {
  return {
    "package.json": manifest({ scripts: { start: "node server.js" } }),
    "server.js": `const fs = require("node:fs");
const path = require("node:path");
${top}
async function handle(url, body, req, res) {
${handler}
  res.statusCode = 404;
  return "No such page";
}
require("node:http").createServer(async (req, res) => {
  const text = await require("node:stream/consumers").text(req);
  try {
    const answer = await handle(new URL(req.url, "http://localhost"), text ? JSON.parse(text) : {}, req, res);
    res.setHeader("content-type", typeof answer === "string" ? "text/html" : "application/json");
    res.end(typeof answer === "string" ? answer : JSON.stringify(answer));
  } catch (error) {
    res.writeHead(error.status ?? 500).end("Failed");
  }
}).listen(process.env.PORT);
function refuse() {
  throw Object.assign(new Error("Refused"), { status: 400 });
}
`,
    ...files,
  };
}

export function library(code: string, files: Files = {}): Files {
  return { "package.json": manifest({ main: "index.js" }), "index.js": code, ...files };
}

/** A project whose alert is on the line that ends in the comment `ALERT`. Each fix replaces texts in that file. */
export function subject(rule: string, files: Files, message = "", options = {}) {
  const [file, text] = Object.entries(files).find(([, content]) => ALERT.test(String(content))) as [string, string];
  const line = text.split("\n").findIndex((candidate) => ALERT.test(candidate)) + 1;
  const alert = {
    id: "1",
    tool: "CodeQL",
    rule,
    cwe: [],
    message,
    origin: "codeql_default" as const,
    file,
    line,
    flow: [],
  };
  let repository: ReturnType<typeof makeRepository> | undefined;

  return async (...edits: [from: string, to: string][]) => {
    repository ??= makeRepository(files);
    const fixed = edits.reduce((code, [from, to]) => code.replace(from, () => to), text);
    const head = repository.branch("fix", { [file]: fixed });
    const { recordFile } = await verify({
      repo: repository.dir,
      stateDir: repository.stateDir,
      base: "main",
      head,
      alerts: [alert],
      ...options,
    });
    const { attempts, observations } = readIntactRecord(recordFile);
    const [{ verdict, failure_class, label }] = attempts;
    const { oracle } = observations.alerts[0];
    // A failed expectation then shows why.
    const why = verdict === "needs_review" ? ` ${JSON.stringify(oracle?.gaps.map(({ kind }) => kind))}` : "";
    return {
      recordFile,
      repo: repository.dir,
      stateDir: repository.stateDir,
      attempt: attempts[0],
      result: label === "behaviour_changed" ? label : `${failure_class ?? verdict}${why}`,
      oracle,
    };
  };
}

type Edit = [string, string];
/** Each weakness has a project, and fixes with the result that each deserves. */
export function weakness(rule: string, files, fixes: [name: string, result: string, ...edits: Edit[]][], message = "") {
  const trial = subject(rule, files, message);
  describe(rule, () => {
    for (const [name, result, ...edits] of fixes) {
      test(`${name}: ${result}`, async () => {
        const tried = await trial(...edits);
        expect(tried.result, tried.attempt.reason).toBe(result);
      });
    }
  });
}

/** The same with the checks skipped, so that the alert's module runs alone. */
export function alone(rule: string, files: Files) {
  return subject(rule, files, "", { skipChecks: true });
}

/** A service on Express, which is installed and started as its users would. */
export function express(routes: string, files: Files = {}): Files {
  return {
    "package.json": manifest({ scripts: { start: "node server.js" }, dependencies: { express: "5.1.0" } }),
    "server.js": `const fs = require("node:fs");
const path = require("node:path");
const app = require("express")().use(require("express").json());
${routes}
app.listen(process.env.PORT);
`,
    ...files,
  };
}

/** The same on Flask. */
export function flask(routes: string, files: Files = {}): Files {
  return {
    "requirements.txt": "flask==3.1.0\n",
    "app.py": `import os\nimport sqlite3\n\nfrom flask import Flask, abort, request\n\napp = Flask(__name__)\n${routes}\n`,
    ...files,
  };
}

/** Like `weakness`, with a text that the reason or the list of what was not tested has to hold. */
export function fixesOf(
  trial: ReturnType<typeof subject>,
  fixes: [name: string, result: string, says: string, ...edits: Edit[]][],
) {
  for (const [name, result, says, ...edits] of fixes) {
    test(`${name}: ${result}`, async () => {
      const { attempt, ...tried } = await trial(...edits);
      expect(tried.result, attempt.reason).toBe(result);
      expect([attempt.reason, attempt.next_step, ...attempt.untested.map(({ what }) => what)].join("\n")).toContain(
        says,
      );
    });
  }
}
