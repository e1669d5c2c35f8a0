import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { displayAction } from "../../src/oracle/inputs/display.ts";
import { render } from "../../src/report/formats.ts";
import { launchBrowser } from "../support/browser.ts";
import { fixtrial } from "../support/cli.ts";
import { ALERTS, APP, exampleRepository, fileWith, patchOf, SOUND } from "../support/example.ts";
import { layoutFaults, WIDTHS } from "../support/layout.ts";
import { alert, comparison, diff, finding, observations, oracle, recordOf, seen } from "../support/observations.ts";
import { temporaryFolder } from "../support/repository.ts";
import { incomplete } from "./samples.ts";

const browser = await launchBrowser();
afterAll(() => browser.close());

async function open(html, width = 1280) {
  const page = await browser.newPage({ viewport: { width, height: 800 } });
  onTestFinished(() => page.close());
  await page.goto(pathToFileURL(fileWith(html, "report.html")).href);
  return page;
}

const PATCH = `--- a/src/files.js
+++ b/src/files.js
@@ -12,6 +12,7 @@
 export function read(name) {
-  const file = join(ROOT, name);
+  const file = contain(ROOT, name);
   return fs.readFileSync(file);
 }
 export function size(name) {
+  check(name);
   return fs.statSync(join(ROOT, name)).size;
--- a/README.md
+++ b/README.md
@@ -1,1 +1,2 @@
 # Files
+Names are checked.
`;
const patched = (changes) =>
  recordOf(observations(changes), { fix: { patch: PATCH, patch_is_exact: true, description: "" } });
const failing = (kind, line) =>
  seen({ alert: alert({ id: kind, line }), oracle: oracle({ [kind]: [comparison("GET /x", "200", "400")] }) });

describe.each(WIDTHS)("at %i px", (width) => {
  test.each([
    ["an accepted fix", { alerts: [seen()] }, []],
    ["an open weakness", { alerts: [failing("open", 14)] }, ["contain(ROOT", "still open: GET /x"]],
    ["one alert of a batch", { alerts: [seen(), failing("lost", 17)] }, ["check(name)", "no longer works: GET /x"]],
    [
      "a flow that the diff does not show",
      { alerts: [failing("open", 90)] },
      ["contain(ROOT", "still open", "check(name)", "still open"],
    ],
    [
      "a rejecting finding",
      { diff: diff({ findings: [finding({ file: "README.md", line: 2, side: "head" })] }) },
      ["Names"],
    ],
  ])("the diff marks only what is at fault in %s", async (_, changes, marked) => {
    const page = await open(await render(patched(changes), "html"), width);
    const marks = page.locator(".diff .at-fault, .diff .fault");
    expect(await marks.allInnerTexts()).toEqual(marked.map((text) => expect.stringContaining(text)));
    const colours = await page
      .locator(".diff .added")
      .evaluateAll((rows) => rows.map((row) => getComputedStyle(row).backgroundColor));
    expect(new Set(colours).size).toBe(marked.length > 0 ? 2 : 1);
  });

  test("the diff marks the branch that decided, and the lines that no alert's inputs ran", async () => {
    const lines = (line) => ({ file: "src/files.js", first: line, last: line });
    const leaving = (...numbers) => ({
      entries: 1,
      slots: { probed: 1, seen: 1 },
      environment: {},
      left_out: numbers.map((line) => ({ kind: "refusal", what: "a", lines: { ...lines(line), revision: "head" } })),
    });
    const stillOpen = [{ ...comparison("GET /x", "read", "read"), decided_at: lines(17) }];
    const alerts = [
      seen({ oracle: oracle({ open: stillOpen, coverage: leaving(13, 17) }) }),
      seen({ alert: alert({ id: "other", line: 17 }), oracle: oracle({ coverage: leaving(13) }) }),
    ];
    const page = await open(await render(patched({ alerts }), "html"), width);
    expect(await page.locator(".diff .at-fault").allInnerTexts()).toEqual([expect.stringContaining("check(name)")]);
    expect(await page.locator(".diff tr:has(.unrun)").allInnerTexts()).toEqual([expect.stringContaining("contain(")]);
  });

  test("every line number says which revision it belongs to", async () => {
    const [attempt] = incomplete.attempts;
    const convention = {
      statement: "paths go through contain",
      followed: [],
      exceptions: [{ file: "src/export.js", line: 23 }],
      sound: false,
      recommendation: "do_not_learn",
      reason: "",
    };
    const route_reasons = { ...attempt.route_reasons, shape: "The value is checked at src/files.js:14." };
    const record = { ...incomplete, attempts: [{ ...attempt, convention, route_reasons }] };
    const page = await open(await render(record, "html"), width);
    expect((await page.locator("main").innerText()).match(/src\/\S+:\d+( on (base|the fix))?/g)).toEqual([
      "src/files.js:14 on base",
      "src/files.js:14 on the fix",
      "src/export.js:22 on base",
      "src/avatar.js:9 on base",
      "src/export.js:23 on the fix",
      "src/files.js:14 on the fix",
    ]);
    expect(await page.locator(".diff th").allInnerTexts()).toEqual(["Base", "Fix"]);
  });

  test("a form post is shown as a form, and as a command to paste", async () => {
    const blank = { kind: "http", query: {}, headers: {}, cookies: {} };
    const replay = { ...blank, method: "POST", path: ["files"], encoding: "form", body: { name: "a b", count: 2 } };
    const lost = [{ ...comparison(displayAction(replay), "200", "400"), replay }];
    const page = await open(await render(patched({ alerts: [seen({ oracle: oracle({ lost }) })] }), "html"), width);
    expect(await page.locator(".comparisons .failing").innerText()).toContain("POST /files name=a%20b&count=2");
    const command = page.getByRole("region", { name: "To paste" }).locator("pre");
    expect(await command.innerText()).toMatch(/^curl [^]*name=a(%20|\+)b&count=2/);
    expect(await layoutFaults(page)).toEqual([]);
  });

  test("a status stays whole beside a long input, and why the input is legitimate needs no hover", async () => {
    const lost = comparison(
      `GET /files?name=${"report/".repeat(30)}`,
      "200",
      "400",
      "This input is shown in the docs.",
    );
    const page = await open(
      await render(patched({ alerts: [seen({ oracle: oracle({ lost: [lost] }) })] }), "html"),
      width,
    );
    expect(await layoutFaults(page)).toEqual([]);
    expect(await page.locator(".comparisons .failing").innerText()).toContain("This input is shown in the docs.");
  });
});

/** Follows the page's own instructions, in a new clone. */
async function replayFrom(page, { dir, git }) {
  const clone = join(temporaryFolder(), "clone");
  git("clone", "--quiet", dir, clone);
  const section = page.getByRole("region", { name: "Replay" });
  const [download] = await Promise.all([page.waitForEvent("download"), section.getByRole("link").click()]);
  await download.saveAs(join(clone, download.suggestedFilename()));
  return fixtrial((await section.locator("pre").innerText()).split(" ").slice(1), { cwd: clone });
}

async function pageOfTrial(project, ...flags) {
  const file = join(temporaryFolder(), "report.html");
  await project.run(["verify", "--alerts", ALERTS, "--output", `html=${file}`, ...flags]);
  return readFileSync(file, "utf8");
}

test("a reviewer who has only the page and a clone can replay the trial", async () => {
  const project = exampleRepository();
  project.git("remote", "add", "origin", "https://example.invalid/acme/shelf.git");
  const html = await pageOfTrial(project, "--patch", patchOf("incomplete"));
  expect(html).not.toContain(project.stateDir);
  for (const width of WIDTHS) {
    const page = await open(html, width);
    expect(await layoutFaults(page)).toEqual([]);
    expect(await page.getByRole("region", { name: "To paste" }).locator("pre").first().innerText()).toMatch(
      /^curl .*"http:\/\/localhost:\$PORT"'\/manual\?name=\.\.\//,
    );
    expect(await page.locator(".diff .at-fault").innerText()).toContain("startsWith(MANUALS)");
    expect(await page.getByRole("region", { name: "Replay" }).innerText()).toContain("a clone of acme/shelf");
    expect(await replayFrom(page, project)).toMatchObject({ code: 0 });
  }
});

test("the lines of a fix that never ran are marked, and no others", async () => {
  const project = exampleRepository();
  const onWindows = '  if (path.sep !== "/") {\n    name = name.replaceAll("/", path.sep);\n  }\n$&';
  project.branch("fix", { "src/manuals.js": SOUND["src/manuals.js"].replace("  const file", onWindows) });
  const html = await pageOfTrial(project, "--head", "fix");
  for (const width of WIDTHS) {
    const page = await open(html, width);
    const marked = (await page.locator(".diff tr:has(.unrun:visible)").allInnerTexts()).join("\n");
    expect(marked).toMatch(/name\.replaceAll.*\s*in a branch that never ran/);
    expect(marked).not.toContain("startsWith");
    expect(await layoutFaults(page)).toEqual([]);
  }
});

test.each(WIDTHS)(
  "at %i px, both commands on a withheld record's page work, and show what it withholds",
  async (width) => {
    const project = exampleRepository();
    const page = await open(
      await pageOfTrial(project, "--patch", patchOf("incomplete"), "--counterexamples", "withhold"),
      width,
    );
    expect(await layoutFaults(page)).toEqual([]);
    const carried = (await page.locator("a[download]").getAttribute("href")).split(",")[1];
    expect((await page.content()) + atob(carried)).not.toContain("pictures.js");

    const revealing = { stdout: expect.stringContaining("pictures.js") };
    expect(await replayFrom(page, project)).toMatchObject({ code: 0, ...revealing });
    const again = await page.locator("pre", { hasText: "fixtrial verify" }).innerText();
    expect(await project.run(again.split(" ").slice(1))).toMatchObject({ code: 1, ...revealing });
  },
);

test("an answer in another form is shown with the difference", async () => {
  const server = (greeting) =>
    APP["src/server.js"].replace(
      'else send(response, 404, "text/plain", "No such page")',
      `else if (url.pathname === "/about") send(response, 200, "text/plain", "${greeting} to the shelf");\n$&`,
    );
  const project = exampleRepository({
    "src/server.js": server("Welcome"),
    "README.md": `${APP["README.md"]}\n\`\`\`sh\ncurl http://localhost:3000/about\n\`\`\`\n`,
  });
  project.branch("fix", { ...SOUND, "src/server.js": server("Greetings") });
  const html = await pageOfTrial(project, "--head", "fix");
  for (const width of WIDTHS) {
    const page = await open(html, width);
    expect(await page.locator("pre", { hasText: "only on base" }).innerText()).toMatch(
      /only on base: +Welcome\nonly on the fix: Greetings/,
    );
    expect(await layoutFaults(page)).toEqual([]);
  }
});
