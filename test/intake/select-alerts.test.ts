import { describe, expect, test } from "vitest";
import { parseScan } from "../../src/intake/read-scan.ts";
import { mapPaths } from "../../src/intake/repository-paths.ts";
import { type AlertRequest, selectAlerts } from "../../src/intake/select-alerts.ts";
import { at } from "../../src/model/wording.ts";
import { type Files, makeRepository } from "../support/repository.ts";
import { gitHubAlert, scanOf } from "../support/sarif.ts";

const FILES = {
  "src/files.js": `const { clean } = require("./util");
const ALLOWED = /./;
app.get("/a", (req) => {
  const name = clean(req.query.name);
  read(name);
});
app.get("/b", (req) => {
  if (!ALLOWED.test(req.query.name)) return;
  read(name);
});
`,
  "src/util.js": "function clean(name) {\n  return name;\n}\nmodule.exports = { clean };\n",
  "src/db.js": "exports.find = (id) => {\n  query(id);\n};\n",
  "src/routes.js": "find(req.params.id);\n",
  "README.md": "",
};
const SCAN = scanOf([
  { file: "src/files.js", line: 5 },
  { file: "src/files.js", line: 9 },
  {
    file: "src/db.js",
    line: 2,
    rule: "js/sql-injection",
    flow: [
      ["src/routes.js", 1],
      ["node_modules/x/index.js", 4],
    ],
  },
  { file: "src/routes.js", line: 1, rule: "js/unused-local-variable" },
  { file: "src/routes.js", line: 1, extra: { suppressions: [{}] } },
]);

const repository = makeRepository(FILES);
const base = (await repository.open()).snapshot(repository.base);
const select = async (request: Partial<AlertRequest>) => (await selectAlerts({ base, changes: [], ...request })).alerts;
const edit = (file: keyof typeof FILES, from: string, to: string) => ({ [file]: FILES[file].replace(from, to) });

describe("from a whole scan", () => {
  test.each<[string, Files, string[]]>([
    ["a step of the flow", edit("src/routes.js", "req.params.id", "+req.params.id"), ["src/db.js:2"]],
    ["an imported file", edit("src/util.js", "module", "// Note\nmodule"), ["src/files.js:5", "src/files.js:9"]],
    ["one of two handlers", edit("src/files.js", "  read", "  check(name);\n  read"), ["src/files.js:5"]],
    [
      "a helper that one handler calls",
      edit("src/util.js", "return name", "return basename(name)"),
      ["src/files.js:5"],
    ],
    ["a constant that one handler uses", edit("src/files.js", "/./", "/^\\w+$/"), ["src/files.js:9"]],
    [
      "one handler, with a new helper that both could import",
      {
        ...edit("src/files.js", "!ALLOWED.test", "!safe"),
        ...edit("src/util.js", "module.exports = { clean", "function safe() {}\nmodule.exports = { safe, clean"),
      },
      ["src/files.js:9"],
    ],
  ])("a change to %s picks its alerts", async (_, changes, expected) => {
    expect((await select({ scan: SCAN, changes: (await repository.fix(changes)).changes })).map(at)).toEqual(expected);
  });

  test("a change that touches none is misuse, but a lone alert is always tried", async () => {
    const { changes } = await repository.fix({ "README.md": "x" });
    await expect(select({ scan: SCAN, changes })).rejects.toThrow("touches none of the 3 alerts");
    expect((await select({ scan: scanOf([{ file: "src/db.js", line: 2 }]), changes })).map(at)).toEqual([
      "src/db.js:2",
    ]);
  });
});

test("an alert is named by its place, its number or its address, or given by hand", async () => {
  const scan = parseScan("a", JSON.stringify([gitHubAlert(7, "src/db.js", 2), gitHubAlert(8, "src/files.js", 5)]));
  for (const name of [
    "./src/db.js:2",
    "src\\db.js:2:3",
    "7",
    "#7",
    "https://github.example/o/r/security/code-scanning/7",
  ]) {
    expect(await select({ scan, names: [name, "7"] })).toMatchObject([{ file: "src/db.js", line: 2, tool: "CodeQL" }]);
  }
  const byHand = await select({ names: ["src/files.js:5", "src/files.js:9"], cwe: [22] });
  expect(byHand).toMatchObject([{ line: 5, cwe: [22], origin: "unknown" }, { line: 9 }]);
  expect(byHand[0]?.id).not.toBe(byHand[1]?.id);
});

test.each<[string, Partial<AlertRequest>]>([
  ["No alert was given", {}],
  ["Add its CWE", { names: ["src/db.js:2"] }],
  ["that file has them on line 5, 9", { scan: SCAN, names: ["src/files.js:4"] }],
  ["Write FILE:LINE", { names: ["src/db.js"], cwe: [89] }],
  ["No alert has the number 9", { scan: SCAN, names: ["9"] }],
  ["no open alert", { scan: scanOf([]) }],
  ["outside the repository", { scan: scanOf([{ file: "../other/src/db.js", line: 1 }]) }],
  ["src/db.js ends at line 3", { names: ["src/db.js:4"], cwe: [89] }],
  ["has no location", { scan: scanOf([], { results: [{ ruleId: "r" }] }) }],
])("says: %s", async (message, request) => {
  await expect(select(request)).rejects.toThrow(message);
});

test("ids differ within a scan and survive moved lines", async () => {
  const { head } = await repository.fix({ "src/files.js": `\n${FILES["src/files.js"]}` });
  const idsAt = async (snapshot: typeof base, lines: number[]) =>
    (
      await select({
        base: snapshot,
        changes: null,
        scan: scanOf(lines.map((line) => ({ file: "src/files.js", line }))),
      })
    ).map(({ id }) => id);
  const ids = await idsAt(base, [5, 9, 9]);
  expect(new Set(ids).size).toBe(3);
  expect(await idsAt(head, [6, 10, 10])).toEqual(ids);
});

test("a scan of another commit is carried over to base", async () => {
  const revisionId = repository.branch("later", { "src/db.js": `added();\n${FILES["src/db.js"]}` });
  const scanned = async (line: number) =>
    select({
      repository: await repository.open(),
      scan: scanOf([{ file: "/ci/src/db.js", line }], { versionControlProvenance: [{ revisionId }] }),
    });
  expect((await scanned(3)).map(at)).toEqual(["src/db.js:2"]);
  await expect(scanned(1)).rejects.toThrow("is not in the base revision");
});

test("the flow is placed like the sink, without the steps that lie outside", async () => {
  const scan = scanOf([
    {
      file: "file:///C:/ci/src/db.js",
      line: 2,
      flow: [
        ["C:\\ci\\src\\routes.js", 1],
        ["/opt/node_modules/src/util.js", 1],
      ],
    },
  ]);
  expect((await select({ scan }))[0]?.flow.map(at)).toEqual(["src/routes.js:1", "src/db.js:2"]);
});

test.each([
  ["/ci/work/src/a.js", ["src/a.js"]],
  ["project/src/a.js", ["src/a.js"]],
  ["com/shop/App.java", ["api/src/main/java/com/shop/App.java"]],
  ["/mnt/lib/only.js", ["web/lib/only.js"]],
  ["lib/twice.js", ["web/lib/twice.js", "api/lib/twice.js"]],
  ["src/gone/index.js", []],
  ["elsewhere/index.js", []],
  ["/ci/work/gone/index.js", []],
  ["/ci/work/node_modules/x/index.js", []],
])("the path %s means %j", (path, expected) => {
  const files = [
    "index.js",
    "src/a.js",
    "src/b.js",
    "api/src/main/java/com/shop/App.java",
    "web/lib/only.js",
    "web/lib/twice.js",
    "api/lib/twice.js",
  ];
  const scan = scanOf([path, "/ci/work/src/a.js", "/ci/work/src/b.js"].map((file) => ({ file, line: 1 })));
  expect(mapPaths(scan, files)(path)).toEqual(expected);
});
