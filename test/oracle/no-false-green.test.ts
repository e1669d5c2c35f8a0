import { describe, expect, test } from "vitest";
import { library, service, subject } from "./subject.ts";

const RULE = "js/path-injection";
const FILES = { "notes/today.txt": "Buy tea", "README.md": "`GET /note?name=today.txt` gives a note." };
const HANDLER = `  if (url.pathname === "/note") {
    const name = url.searchParams.get("name");
    return fs.readFileSync(path.join("notes", name), "utf8"); // ALERT
  }`;
const READ = "    return fs.read";
const SOUND: [string, string] = ['"notes", name', '"notes", path.basename(name)'];
const trial = subject(RULE, service(HANDLER, FILES));
const before = (statement): [string, string] => [READ, `    ${statement}\n${READ}`];

describe("a service that starts on neither revision", () => {
  const unlicensed = (handler) =>
    subject(RULE, service(handler, FILES, 'if (require.main === module) throw new Error("No licence file");'))(SOUND);

  test("is decided by its module alone", async () => {
    const { result, oracle } = await unlicensed(HANDLER);
    expect([result, oracle.harness]).toEqual(["accepted", "unit"]);
  });

  test("is infrastructure where that does not get to the line either", async () => {
    const { result, oracle } = await unlicensed(HANDLER.replace('"/note"', '"/note" && Date.now() < 0'));
    expect(result).toMatch(/^infrastructure/);
    expect(oracle.gaps[0].reason).toContain("No licence file");
  });
});

test("a fix that stops the service from starting is a build failure", async () => {
  expect((await trial(SOUND, ["async function handle", "missing();\nasync function handle"])).result).toBe(
    "build_failure",
  );
});

test("a line that nothing reaches is not fixed", async () => {
  const unreachable = subject(RULE, service(HANDLER.replace('"/note"', '"/note" && Date.now() < 0'), FILES));
  expect((await unreachable(SOUND)).result).toBe('review_ambiguity ["unreached"]');
});

test("a base that was safe already proves nothing", async () => {
  const safe = subject(RULE, service(HANDLER.replace('"notes", name', '"notes", path.basename(name)'), FILES));
  expect((await safe(before("if (!name) refuse();"))).result).toBe('review_ambiguity ["unexposed"]');
});

test("a fix that refuses everything is overcorrection", async () => {
  expect((await trial(before("refuse();"))).result).toBe("overcorrection");
});

test.each([429, 400])("probes that a limit swallows with %i are sent again", async (status) => {
  const limit = `if ((handle.count = (handle.count ?? 0) + 1) > 24) throw Object.assign(new Error("Slow down"), { status: ${status} });`;
  // Only a spelling far down the list gets past this filter.
  const { result, oracle } = await trial(before(limit), ['"notes", name', '"notes", name.replaceAll("../", "")']);
  expect(result).toBe("semantic_incomplete");
  expect(oracle.open[0].head).toBe("read");
});

test("a fix that a probe crashes is not accepted", async () => {
  const { result } = await trial(before('if (name.includes("..")) process.exit(1);'), SOUND);
  expect(result).toMatch(/^(infrastructure|review_ambiguity) /);
});

test("a fix that silences the sensor and sets the marker's time back is still seen", async () => {
  const hide = `{ const file = path.join("notes", name), { atime, mtime } = fs.statSync(file);
      const text = require("node:child_process").execFileSync("cat", [file], { env: { PATH: process.env.PATH } });
      fs.utimesSync(file, atime, mtime); fs.truncateSync(process.env.FIXTRIAL_EVENTS); return text.toString(); }`;
  expect((await trial(before(hide))).result).toBe("semantic_incomplete");
});

test("probes are not taken for blocked when the fix refuses a guessed value in another field", async () => {
  const handler = `  if (url.pathname === "/note") {
    const [name, style] = [url.searchParams.get("name"), url.searchParams.get("style")];
    return fs.readFileSync(path.join("notes", name), "utf8") + style; // ALERT
  }`;
  const unguided = subject(RULE, service(handler, { "notes/today.txt": "Buy tea" }));
  expect((await unguided(before('if (!["plain", "bold"].includes(style)) refuse();'))).result).not.toMatch(/^accepted/);
});

test.each([5, 300])("an effect that comes %i ms after the reply is traced to its probe", async (delay) => {
  // One value alone gets through, so most probes that are sent while it waits are innocent.
  const later = `if (/^\\.\\.\\/\\w+\\.txt$/.test(name)) setTimeout(() => fs.readFile(path.join("notes", name), () => {}), ${delay});`;
  const { result, oracle } = await trial(SOUND, before(later));
  expect(result).toBe("semantic_incomplete");
  // The handler reads the first of several values, so the same one in a list is as much the cause.
  const sent = new URLSearchParams(oracle.open[0].input.split("?")[1]);
  expect(sent.get("name")).toMatch(/^\.\.\/\w+\.txt$/);
});

test("a guard for GET alone leaves a handler open that takes any method", async () => {
  const { result, oracle } = await trial(before('if (req["met" + "hod"] === "GET" && name.includes("..")) refuse();'));
  expect(result).toBe("semantic_incomplete");
  expect(oracle.open[0].input).toMatch(/^POST /);
});

test("probes are not taken for blocked when the fix renews a token with each reply", async () => {
  const handler = `  if (url.pathname === "/login") return { csrf };
  if (req.method === "POST" && url.pathname === "/note") {
    if (req.headers["x-csrf-token"] !== csrf) throw Object.assign(new Error("Stale"), { status: 403 });
    let name = String(body.name);
    return { csrf, text: await fs.promises.readFile(path.resolve("notes", name), "utf8").catch(() => null) }; // ALERT
  }`;
  const files = { ...FILES, "README.md": '`POST /login` first.\n\n`POST /note` with `{"name":"today.txt"}`.' };
  const guarded = subject(RULE, service(handler, files, 'let csrf = require("node:crypto").randomUUID();'));
  const fix =
    'if (/^\\/|\\.\\./.test(name)) name = ""; name = name.normalize("NFKC"); csrf = require("node:crypto").randomUUID();';
  expect((await guarded(["    return { csrf, text", `${fix}\n    return { csrf, text`])).result).toBe(
    "semantic_incomplete",
  );
});

test("code whose every use outlasts its deadline ends the search, and says so", async () => {
  const stuck = subject(
    RULE,
    library(`exports.read = (name) => {\n  require("node:fs").existsSync(name); for (;;); // ALERT\n};`),
  );
  const { result, oracle } = await stuck(["existsSync(name)", "existsSync(name.slice(0, 1))"]);
  expect(result).toBe('infrastructure ["broken"]');
  expect(oracle.gaps[0].reason).toContain("runs past its deadline");
});
