import { alertAt, type Edits, project } from "./project.ts";

export const STORE = "src/store.js";
export const APP = "src/app.js";
export const JOIN = "  const file = path.join(ROOT, name);\n";
export const ALERT = alertAt("js/path-injection", `${STORE}:7`, `${APP}:6`);

export const service = project(
  {
    [APP]: `const express = require('express');
const store = require('./store');
const app = express();

app.get('/files', requireLogin, async (req, res) => {
  const name = req.query.name;
  res.send(await store.read(name));
});

app.get('/price', (req, res) => {
  res.json({ price: 10 });
});

module.exports = app;
`,
    [STORE]: `const fs = require('node:fs/promises');
const path = require('node:path');
const ROOT = path.join(__dirname, 'documents');

async function read(name) {
${JOIN}  return fs.readFile(file, process.env.FILE_ENCODING);
}

module.exports = { read };
`,
    "src/billing.js": "exports.fee = (total) => total * 0.02;\n",
    "package.json": `{\n  "scripts": {},\n  "dependencies": {\n    "express": "^4.21.0"\n  }\n}\n`,
    "package-lock.json": `{\n  "packages": {\n    "node_modules/express": { "version": "4.21.2" }\n  }\n}\n`,
    "README.md": "Files come from cdn.acme-docs.com.\n",
    Dockerfile: "FROM node\nUSER node\n",
    ".github/workflows/ci.yml": "on: pull_request\njobs:\n  test:\n    runs-on: ubuntu-latest\n",
    ".github/codeql/config.yml": "queries:\n  - uses: security-extended\npaths-ignore:\n  - build\n",
    "fixtrial.yml": "forbidden_paths:\n  - .github/**\n  - infra/**\n",
  },
  [ALERT],
);

const CHECK = "  if (!file.startsWith(ROOT + path.sep)) throw new Error('Invalid name');\n";

/** A sound fix, with further lines after its check and further edits. */
export function soundFix(edits: Edits = {}, lines = ""): Edits {
  return { [STORE]: [JOIN, JOIN + CHECK + (lines && `  ${lines}\n`)], ...edits };
}
