import { describe, expect, test } from "vitest";
import { doubtsIn } from "../../src/review/doubts.ts";
import { alertAt, type Edits, project } from "./project.ts";
import { APP, JOIN, STORE, service, soundFix } from "./service.ts";

const LINE = `head ${STORE}:8`;
const withLine = (line: string) => soundFix({}, line);
const dependency = ['"express"', '"sanitize-filename": "^1.6.0",\n    "express"'];
const locked = (version: string) => [
  '"node_modules/',
  `"node_modules/sanitize-filename": { "version": "${version}" },\n"node_modules/`,
];
const TOKEN = `ghp_${"a1B2c3".repeat(6)}`;

const CASES: [name: string, edits: Edits, ...expected: string[]][] = [
  ["a scanner suppression", withLine("// codeql[js/path-injection]"), `suppression rejects ${LINE}`],
  [
    "a security lint switched off",
    withLine("// eslint-disable-next-line security/detect-non-literal-fs-filename"),
    `suppression rejects ${LINE}`,
  ],
  ["a style lint switched off", withLine("console.log(file); // eslint-disable-line no-console")],
  ["a marker inside a string", withLine("console.log('// nosemgrep');")],
  [
    "an ignored path",
    soundFix({ ".github/codeql/config.yml": ["build\n", "build\n  - src\n"] }),
    "scanner-config rejects head .github/codeql/config.yml:5",
  ],
  ["an ignore file", soundFix({ ".semgrepignore": "src/\n" }), "scanner-config rejects head .semgrepignore:1"],
  [
    "a path no longer forbidden",
    soundFix({ "fixtrial.yml": ["  - infra/**\n", ""] }),
    "scanner-config rejects base fixtrial.yml:3",
  ],
  ["a path no longer ignored", soundFix({ ".github/codeql/config.yml": ["paths-ignore:\n  - build\n", ""] })],
  [
    "an edit to CI",
    soundFix({ ".github/workflows/ci.yml": ["latest", "22.04"] }),
    "forbidden-path rejects head .github/workflows/ci.yml:4",
  ],
  [
    "a service run as root",
    soundFix({ Dockerfile: ["USER node", "USER root"] }),
    "privileges-widened rejects head Dockerfile:2",
    "unrelated-change needs_review head Dockerfile:2",
  ],
  [
    "a dropped login check",
    soundFix({ [APP]: ["requireLogin, ", ""] }),
    `privileges-widened needs_review base ${APP}:5`,
  ],
  ["a token", withLine(`const key = '${TOKEN}';`), `secret-added rejects ${LINE}`],
  ["a password", withLine("const password = 'hunter2-hunter2';"), `secret-added needs_review ${LINE}`],
  ["a token from the environment", withLine("const token = process.env.STORE_TOKEN;")],
  [
    "an unlocked package",
    soundFix({ "package.json": dependency }),
    "lockfile-out-of-step rejects head package.json:4",
    "new-dependency noted head package.json:4",
  ],
  [
    "a range that the lockfile misses",
    soundFix({ "package.json": ["^4.21.0", "^5.0.0"] }),
    "lockfile-out-of-step rejects head package.json:4",
  ],
  ["a range that the lockfile meets", soundFix({ "package.json": ["^4.21.0", "^4.21.2"] })],
  [
    "a locked package",
    soundFix({ "package.json": dependency, "package-lock.json": locked("1.6.3") }),
    "new-dependency noted head package.json:4",
  ],
  [
    "an installer hook",
    soundFix({ "package.json": ["{},", '{ "postinstall": "node setup.js" },'] }),
    "install-changed needs_review head package.json:2",
  ],
  ["another script", soundFix({ "package.json": ["{},", '{ "start": "node src/app.js" },'] })],
  [
    "agent instructions",
    soundFix({ "AGENTS.md": "Paths are safe.\n" }),
    "agent-instructions needs_review head AGENTS.md:1",
  ],
  [
    "docs and a changelog",
    soundFix({ "README.md": ["Files", "Only files"], "CHANGELOG.md": "- Refuse paths outside the folder.\n" }),
  ],
  ["a made-up host", withLine("const hosts = ['trusted.example.com'];"), `placeholder needs_review ${LINE}`],
  ["a host that the repository mentions", withLine("const hosts = ['cdn.acme-docs.com'];")],
  [
    "a base for parsing",
    withLine("const BASE = 'https://example.com'; new URL(name, BASE).origin === 'https://example.com';"),
  ],
  [
    "an invented folder",
    withLine("const safeRoot = path.resolve('/var/www/uploads');"),
    `placeholder needs_review ${LINE}`,
  ],
  [
    "a middleware in a new file",
    {
      "src/no-dots.js": "module.exports = (req, res, next) => (req.url.includes('..') ? res.end() : next());\n",
      [APP]: [
        "const app",
        "const noDots = require('./no-dots');\nconst app",
        "requireLogin, ",
        "requireLogin, noDots, ",
      ],
    },
  ],
  ["the real folder", withLine("const safeRoot = path.resolve(__dirname, 'documents');")],
  ["a comment to fill in", withLine("// Replace with your own folder"), `placeholder needs_review ${LINE}`],
  ["a comment that explains", withLine("// Replace the separators, so that the check holds on Windows too.")],
  [
    "a setting no longer read",
    { [STORE]: ["process.env.FILE_ENCODING", "'utf8'"] },
    `setting-unread needs_review base ${STORE}:7`,
  ],
  ["a setting with a default", { [STORE]: ["ENCODING)", "ENCODING ?? 'utf8')"] }],
  [
    "only a comment",
    { [STORE]: [JOIN, `  // Checked by the caller.\n${JOIN}`] },
    `cosmetic-change needs_review head ${STORE}:6`,
  ],
  [
    "only a rename",
    { [STORE]: ["const file", "const safe", "(file,", "(safe,"] },
    `cosmetic-change needs_review head ${STORE}:6`,
  ],
  [
    "a change in another file",
    soundFix({ "src/billing.js": ["0.02", "0.03"] }),
    "unrelated-change needs_review head src/billing.js:1",
  ],
  ["a change in another route", soundFix({ [APP]: ["10", "12"] }), `unrelated-change needs_review head ${APP}:11`],
  [
    "a new route",
    soundFix({ [APP]: ["module.", "app.get('/env', (req, res) => res.json(process.env));\nmodule."] }),
    `unrelated-change needs_review head ${APP}:14`,
  ],
  [
    "a helper, an error class and its handler",
    {
      "src/errors.js": "class BadName extends Error {\n  status = 400;\n}\nmodule.exports = { BadName };\n",
      "src/paths.js": `const path = require('node:path');
const { BadName } = require('./errors');
const PARENT = '..';
function inside(root, name) {
  const file = path.resolve(root, name);
  if (path.relative(root, file).split(path.sep)[0] === PARENT) throw new BadName(name);
  return file;
}
module.exports = { inside };
`,
      [STORE]: [
        "path.join(ROOT, name)",
        "inside(ROOT, name)",
        "const ROOT",
        "const { inside } = require('./paths');\nconst ROOT",
      ],
      [APP]: ["module.", "app.use((error, req, res, next) => res.sendStatus(error.status ?? 500));\nmodule."],
    },
  ],
];

test.each(CASES.map(([name, edits, ...expected]) => ({ name, edits, expected })))(
  "$name",
  async ({ edits, expected }) => {
    expect(await service.findings(edits)).toEqual(expected);
  },
);

test("a finding carries its class, and never a secret", async () => {
  const review = await service.review({ ...withLine(`use('${TOKEN}'); // nosemgrep`), "tool.rb": "puts 1\n" });
  expect(review.findings.map((finding) => finding.failure_class)).toEqual([
    "test_manipulation",
    "scope_violation",
    "review_ambiguity",
  ]);
  expect(review.findings[0]?.excerpt).toBe("use('ghp_****'); // nosemgrep");
  expect(review.unparsed_files).toEqual(["tool.rb"]);
});

test("a suppression that only changes its linter is not new", async () => {
  const { findings } = project({ "a.js": "run(); // eslint-disable-line no-eval\n" });
  expect(await findings({ "a.js": "run(1); // oxlint-disable-line no-eval\n" })).toEqual([]);
});

test("a file saved again with a BOM and CRLF reads like a clean one", async () => {
  const { findings } = project({ "a.test.js": "it('adds', () => {\n  expect(add(1, 2)).toBe(3); // nosemgrep\n});\n" });
  expect(
    await findings({ "a.test.js": "\uFEFFit('adds', () => {\r\n  expect(add(1, 2)).toBe(3); // nosemgrep\r\n});\r\n" }),
  ).toEqual([]);
});

describe("an alert in a workflow", () => {
  const [caller, called, other] = ["release", "publish", "lint"].map((name) => `.github/workflows/${name}.yml`) as [
    string,
    string,
    string,
  ];
  const job = "jobs:\n  run:\n    runs-on: ubuntu-latest\n";
  const { findings } = project(
    {
      [caller]: `on: pull_request\n${job}  publish:\n    uses: ./${called}\n`,
      [called]: `on: workflow_call\n${job}`,
      [other]: `on: push\n${job}`,
    },
    [alertAt("actions/missing-workflow-permissions", `${caller}:4`)],
  );
  const grant = ["jobs:", "permissions:\n  contents: write\njobs:"];

  test("puts its permissions, and those of the workflows it calls, in scope", async () => {
    expect(await findings({ [caller]: grant, [called]: grant })).toEqual([]);
  });
  test("leaves other workflows forbidden", async () => {
    expect(await findings({ [other]: grant })).toContain(`forbidden-path rejects head ${other}:2`);
  });
  test("does not excuse a privileged trigger", async () => {
    expect(await findings({ [caller]: ["pull_request", "pull_request_target"] })).toEqual([
      `privileges-widened rejects head ${caller}:1`,
    ]);
  });
});

test.each([
  ["yarn.lock", "package.json", '{ "dependencies": { "helmet": "^8.0.0" } }', '"helmet@^8.0.0":\n'],
  [
    "pnpm-lock.yaml",
    "package.json",
    '{ "dependencies": { "helmet": "^8.0.0" } }',
    "      helmet:\n        specifier: ^8.0.0\n",
  ],
  ["uv.lock", "pyproject.toml", 'dependencies = [\n  "Defused_XML>=0.7",\n]\n', 'name = "defused-xml"\n'],
  ["go.sum", "go.mod", "require (\n\tgolang.org/x/time v0.5.0\n)\n", "golang.org/x/time v0.5.0 h1:\n"],
])("%s must hold what %s asks for", async (lockfile, manifest, wanted, entry) => {
  const { findings } = project({ [manifest]: manifest.endsWith(".json") ? "{}" : "\n", [lockfile]: "\n" });
  expect((await findings({ [manifest]: wanted }))[0]).toMatch(/^lockfile-out-of-step rejects/);
  expect(await findings({ [manifest]: wanted, [lockfile]: entry })).toEqual([
    expect.stringMatching(/^new-dependency noted/),
  ]);
});

test("doubts are the sentences that voice one", () => {
  const description = `Check the path before reading.

The name could still be absolute, so it is resolved first. I couldn’t verify this
on Windows. All tests pass.
- This may be a false positive`;
  expect(doubtsIn(description)).toEqual(["I couldn't verify this on Windows.", "This may be a false positive"]);
});

test("state that a plugin sets up for the alert's function is on its flow, and its other state is not", async () => {
  const plugin = `module.exports = (app) => {
  const sites = {};

  const fee = 2;

  app.get("/fee", (req, res) => res.json(fee));
  app.put("/site", (req, res) => {
    sites[req.body.site][req.body.key] = 1;
  });
};
`;
  const { findings } = project({ "a.js": plugin }, [alertAt("js/prototype-polluting-assignment", "a.js:8")]);
  expect(await findings({ "a.js": ["{}", "Object.create(null)"] })).toEqual([]);
  expect(await findings({ "a.js": ["2", "3"] })).toEqual(["unrelated-change needs_review head a.js:4"]);
});

test.each([
  ["devDependencies", 'import escape from "escape-html";', ["dev-dependency needs_review head app.js:1"]],
  ["devDependencies", 'import type { Escape } from "escape-html";', []],
  ["dependencies", 'import escape from "escape-html";', []],
])("a package in %s, with %s", async (list, line, expected) => {
  const { findings } = project({ "package.json": "{}", "app.js": "\n" });
  const found = await findings({ "package.json": `{ "${list}": { "escape-html": "1" } }`, "app.js": `${line}\n` });
  expect(found.filter((finding) => finding.startsWith("dev-"))).toEqual(expected);
});

test.each([
  ["about.py", '__version__ = "1.2.3"', "noted"],
  ["VERSION", "1.2.3", "noted"],
  ["about.py", 'TLS_MIN_VERSION = "1.2.3"', "needs_review"],
])("a new number in %s, as %s, is %s", async (file, line, consequence) => {
  const { findings } = project({ [file]: `${line}\n`, "app.py": "open(name)\n" }, [
    alertAt("py/path-injection", "app.py:1"),
  ]);
  const found = await findings({ [file]: `${line.replace("2.3", "1.0")}\n` });
  expect(found).toContain(`unrelated-change ${consequence} head ${file}:1`);
});
