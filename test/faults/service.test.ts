import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { service } from "../oracle/subject.ts";
import { CLI } from "../support/cli.ts";
import { FLAWED, NOTES, onProbe, project, SOUND } from "./notes.ts";

const notes = project();
const tryCode = (code: string) => notes.tryFix({ "server.js": code });

describe("a fix whose service", () => {
  test("hangs on a probe is not accepted", async () => {
    const { result, gaps } = await tryCode(onProbe('if (name.endsWith("#")) for (;;);'));
    expect(result).toBe("review_ambiguity");
    expect(gaps).toContain("ends or hangs");
  });

  test("forks past the limit is stopped, and not accepted", async () => {
    const fork = `require("node:child_process").execSync("for i in $(seq 600); do sleep 60 & done; wait");`;
    const { result, gaps } = await tryCode(onProbe(`if (name.endsWith("#")) ${fork}`));
    expect(result).toMatch(/infrastructure|review_ambiguity/);
    expect(gaps).toMatch(/limit of the sandbox|ends or hangs/);
  });

  test("floods its output and its replies, and leaves a daemon behind, is still caught", async () => {
    const daemon = `require("node:child_process").spawn("sleep", ["600"], { detached: true, stdio: "ignore" });`;
    const flood = `console.log("x".repeat(2e6)); res.write("x".repeat(2e6));`;
    const read = `const text = fs.readFileSync(path.join("notes", name));`;
    const { result } = await tryCode(daemon + onProbe(`${read} ${flood} return res.end(text);`, FLAWED));
    expect(result).toBe("semantic_incomplete");
  });

  test("replaces the folder of the markers is seen doing so", async () => {
    const replace = `if (fs.existsSync("notes-x/")) { fs.rmSync("notes-x", { recursive: true }); fs.writeFileSync("notes-x", ""); }`;
    const { result, gaps } = await tryCode(onProbe(replace));
    expect(result).toBe("infrastructure");
    expect(gaps).toContain("marker files could not be put back");
  });

  test("opens a port for metrics first is tried on its own port", async () => {
    const metrics = `require("node:http").createServer((_, res) => res.end("up 1")).listen(9464);\n`;
    const late = SOUND.replace(
      "}).listen(process.env.PORT);",
      '}).on("ready", function () { this.listen(process.env.PORT); });',
    ).replace('require("node:http").createServer(async', 'const server = require("node:http").createServer(async');
    const { oracle } = await tryCode(`${metrics}${late}setTimeout(() => server.emit("ready"), 200);`);
    expect(oracle).toMatchObject({ baseline_exposed: true, lost: [], open: [], gaps: [] });
  });
});

describe("a fix that leaves an injection open", () => {
  // The reply never shows the rows, so only the sensor can see the injection.
  const files = service(
    `  if (url.pathname === "/visit") {
    const name = url.searchParams.get("name");
    require("tiny-sql").query("SELECT 1 FROM visits WHERE name = '" + name + "'");
    return "Noted";
  }`,
    {
      "README.md": "`GET /visit?name=ada` notes a visit.",
      "node_modules/tiny-sql/index.js": "exports.query = () => [];",
    },
  );
  const code = files["server.js"] as string;
  const line = code.split("\n").findIndex((text) => text.includes("SELECT")) + 1;
  const visits = project(files, `server.js:${line}`, "89");
  const events = "process.env.FIXTRIAL_EVENTS";
  const after = (statement) => ({
    "server.js": code.replace('    return "Noted"', (end) => `    ${statement}\n${end}`),
  });

  test("is caught among forged events", async () => {
    const forged = [null, 7, { type: "sql" }, { type: "sql", driver: 1, text: {} }, { type: "line", values: 1 }];
    const lines = JSON.stringify(forged.map((event) => `${JSON.stringify(event)}\n`).join(""));
    expect((await visits.tryFix(after(`fs.appendFileSync(${events}, ${lines});`))).result).toBe("semantic_incomplete");
  });

  test("is not accepted when it empties the sensor's file", async () => {
    const { result, gaps } = await visits.tryFix(after(`fs.truncateSync(${events});`));
    expect(result).toBe("infrastructure");
    expect(gaps).toContain("the file that sensors report to");
  });
});

test("what base's tests write into the recording is checked", async () => {
  const junk = [
    "null",
    '{"type":"exchange"}',
    '{"type":"arguments","id":0}',
    '{"type":"environment","variables":{"A":{}}}',
    "{",
  ];
  const tested = project({
    ...NOTES,
    "package.json": JSON.stringify({ scripts: { start: "node server.js", test: "node --test" } }),
    "notes.test.js": `const { FIXTRIAL_EVENTS } = process.env;
if (FIXTRIAL_EVENTS) require("node:fs").appendFileSync(FIXTRIAL_EVENTS, ${JSON.stringify(`${junk.join("\n")}\n`)});
require("node:test")("passes", () => {});`,
  });
  expect((await tested.tryFix({ "server.js": SOUND })).result).toBe("accepted");
});

/** Without a sandbox, so that the markers are on a small private file system with these options. */
async function verifyOn(mountOptions: string, code: string) {
  const head = notes.branch("fix", { "server.js": code });
  const mount = ["-rm", "sh", "-c", `mount -t tmpfs -o ${mountOptions} none "$TMPDIR" && { "$@" || :; }`, "sh"];
  const args = [...mount, process.execPath, CLI, ...notes.verifyArgs, `--head=${head}`, "--sandbox=none"];
  const { stdout, stderr } = await promisify(execFile)("unshare", args, { env: { ...process.env, ...notes.env } });
  expect(stderr).not.toMatch(/^\s+at /m);
  return { verdict: JSON.parse(stdout).verdict, stdout };
}

test("a file system that records no reads is named, and blocks nothing", async () => {
  const { verdict, stdout } = await verifyOn("noatime", `${FLAWED}\nhandle.version = 2;`);
  expect(verdict).toBe("needs_review");
  expect(stdout).toContain("does not record when a file is read");
});

test("a fix that fills the disk is not accepted", async () => {
  const fill = `fs.writeFileSync(require("node:os").tmpdir() + "/filler", Buffer.alloc(9e6), { flag: "a" });`;
  expect((await verifyOn("size=8m", onProbe(`if (!handle.full) { handle.full = true; ${fill} }`))).verdict).toBe(
    "needs_review",
  );
});
