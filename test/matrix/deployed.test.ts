import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { matrix } from "../../src/trial/matrix.ts";
import { renderMatrix } from "../../src/report/matrix.ts";
import { fixtrial } from "../support/cli.ts";
import { temporaryFolder } from "../support/repository.ts";
import { check, type Handler, POLICY, POLICY_FILE, ruled, serve } from "./support.ts";

const HEALTH = { health: "GET /health" };

function reporting(...builds: string[]): Handler {
  let asked = 0;
  return (request) =>
    request.url === "/health" ? [200, { build: builds[asked++ % builds.length], fixture: "spring" }] : ruled()(request);
}

test("the command prints one JSON document, exits 1 on a failing cell, and keeps each request and reply", async () => {
  const env = { FIXTRIAL_STATE_DIR: temporaryFolder() };
  const run = async (handler: Handler) =>
    fixtrial(["matrix", POLICY_FILE, "--url", (await serve(handler)).url, "--format", "json"], { env });
  expect((await run(ruled())).code).toBe(0);
  const open = await run(ruled(() => true));
  expect(open.code).toBe(1);
  expect(open.json()).toMatchObject({ passed: 6, total: 12, cells: { length: 12 } });
  const { cells, columns } = JSON.parse(readFileSync(open.json().record, "utf8"));
  expect(columns[0].exchanges[cells[1].exchange]).toMatchObject({
    actor: "ines",
    request: { method: "GET", target: "/charts/c2", headers: { authorization: "****" } },
    reply: { status: 200, body: expect.stringContaining("penicillin") },
  });
});

test("the target gets only declared requests, and no redirect is followed", async () => {
  const elsewhere = await serve(() => [200]);
  const { requests } = await check(() => [302, "", { location: elsewhere.url }]);
  expect(new Set(requests.map(({ method, url }) => `${method} ${url}`))).toEqual(
    new Set(["c1", "c2", "c3", "c9"].map((id) => `GET /charts/${id}`)),
  );
  expect(elsewhere.requests).toEqual([]);
});

test("an object's name cannot change the path", async () => {
  const { requests } = await check(ruled(), { objects: { ...POLICY.objects, "../a?b": { missing: true } } });
  expect(requests.map(({ url }) => url)).toContain("/charts/..%2Fa%3Fb");
});

test("requests keep to the rate", async () => {
  const started = performance.now();
  const { requests } = await check(ruled(), {}, { rate: 50 });
  expect(performance.now() - started).toBeGreaterThan((requests.length - 2) * 20);
});

test("a rate limit is waited out", async () => {
  let limited = 2;
  const report = await check((request) => (limited-- > 0 ? [429, {}, { "retry-after": "0.05" }] : ruled()(request)));
  expect(report.failed).toEqual({});
});

test("the build and the fixture are recorded, and another build is stale", async () => {
  const expected = await check(reporting("4f2a9c1d"), HEALTH, { expectBuild: "4f2a9c1d77e0" });
  expect(expected).toMatchObject({ verdict: "accepted", target: { builds: ["4f2a9c1d"], fixture: "spring" } });
  const other = await check(reporting("1.4.1"), { ...HEALTH, fixture: "autumn" }, { expectBuild: "1.4.10" });
  expect(other).toMatchObject({ passed: 12, verdict: "rejected", failure_class: "stale_base" });
  expect(other.warnings).toEqual([expect.stringContaining("fixture spring")]);
  expect((await check(ruled(), HEALTH, { expectBuild: "1.4.1" })).failure_class).toBe("stale_base");
});

test("several builds behind one URL are reported", async () => {
  const report = await check(reporting("blue", "green"), {}, { health: "/health" });
  expect(report).toMatchObject({ verdict: "needs_review", warnings: [expect.stringContaining("blue, green")] });
});

test("a target that is down is an error, not a result", async () => {
  const { url, close } = await serve(ruled());
  close();
  await expect(matrix(POLICY_FILE, { deployed: { url } })).rejects.toThrow(/cannot be reached.*ECONNREFUSED/);
});

test("failing rows come first, and a reply's markup stays text", async () => {
  const build = "<img src=x>\u001b[2J | @someone";
  const handler: Handler = (request) =>
    request.url === "/health" ? [200, { build }] : ruled((vet) => vet.name !== "wren")(request);
  const report = await check(handler, HEALTH);
  const text = renderMatrix(report, "text");
  expect(text.match(/(?<= {3})[✓✗]/g)?.join("")).toMatch(/^✗{5}✓+$/);
  expect(text).toContain("<img src=x>\\x1b[2J");
  expect(renderMatrix(report, "markdown")).toContain("\\<img src=x\\>");
});
