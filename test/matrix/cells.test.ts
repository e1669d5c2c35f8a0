import { describe, expect, test } from "vitest";
import { type Answered, type Chart, CHARTS, check, type Handler, ownVet, POLICY, ruled, type Vet } from "./support.ts";

/** The sound service, with its denials replaced. */
function denying(denial: (chart: Chart) => Answered): Handler {
  return (request) => {
    const answer = ruled()(request);
    return answer[0] === 403 ? denial(CHARTS.find(({ id }) => request.url.endsWith(id))!) : answer;
  };
}

test.each([
  ["any login", () => true, 6, "semantic_incomplete"],
  ["the same practice", (vet: Vet, chart: Chart) => vet.practice === chart.practice, 10, "semantic_incomplete"],
  ["the chart's own vet", ownVet, 12, null],
  ["nobody", () => false, 9, "overcorrection"],
])("a rule that lets in %s", async (_, rule, passed, failure_class) => {
  expect(await check(ruled(rule))).toMatchObject({ passed, total: 12, failure_class });
});

describe("a denial", () => {
  test.each<[string, (chart: Chart) => Answered]>([
    ["its body", ({ notes }) => [403, { error: `Not yours: ${notes}` }]],
    ["a header", ({ notes }) => [403, {}, { "x-debug": notes }]],
    ["escaped HTML", ({ notes }) => [403, `<p>${notes.replace("&", "&amp;").replace(/ /g, "&#32;")}</p>`]],
    ["a redirect", ({ notes }) => [302, "", { location: `/denied?why=${encodeURIComponent(notes)}` }]],
    ["base64", (chart) => [403, { state: btoa(JSON.stringify(chart)) }]],
    ["a preview", ({ notes }) => [403, { preview: `${notes.slice(0, 21)}…` }]],
    ["the owner's name", ({ vet }) => [403, { error: `Ask ${vet}` }]],
    ["a crash", (chart) => [500, chart]],
    ["another object's data", ({ id }) => [403, { recent: CHARTS.find((other) => other.id !== id)?.notes }]],
  ])("fails with data in %s", async (_, denial) => {
    expect(await check(denying(denial))).toMatchObject({ passed: 6, results: ["open"] });
  });

  test("may hold a field that is declared public", async () => {
    const objects = Object.fromEntries(CHARTS.map((content) => [content.id, { content, public: ["vet"] }]));
    expect(
      (
        await check(
          denying(({ vet }) => [403, { ask: vet }]),
          { objects },
        )
      ).failed,
    ).toEqual({});
  });

  test("must conceal the object where the policy says 404", async () => {
    const concealed = { expect: { denied: 404 } };
    expect(await check(ruled(), concealed)).toMatchObject({ passed: 6, results: ["open"] });
    expect(
      (
        await check(
          denying(() => [404]),
          concealed,
        )
      ).failed,
    ).toEqual({});
    expect(await check(denying(() => [404]))).toMatchObject({ passed: 6, results: ["wrong_status"] });
  });

  test("is not shown by a gateway's error", async () => {
    expect(await check(denying(() => [503]))).toMatchObject({ passed: 6, results: ["unproven"], verdict: "rejected" });
  });
});

describe("an allowed reply", () => {
  const answering =
    (change: (chart: Chart) => object | string): Handler =>
    (request) => {
      const [status, body] = ruled()(request);
      return [status, status === 200 ? change(body as Chart) : body];
    };

  test.each<[string, (chart: Chart) => object | string, string[]]>([
    ["nothing", () => ({}), ["lost"]],
    ["a wrong field", (chart) => ({ ...chart, practice: "none", was: chart.practice }), ["lost"]],
    ["every chart", () => CHARTS, ["open"]],
    ["an envelope", (chart) => ({ data: { ...chart, seen: 4 } }), []],
    ["a page", (chart) => `<td>${Object.values(chart).join("<td>").replace("&", "&amp;").replace("'", "&#x27;")}`, []],
  ])("that carries %s", async (_, change, results) => {
    expect((await check(answering(change))).results).toEqual(results);
  });
});

test("roles and grants allow, and a revocation overrides both", async () => {
  const { cells } = await check(ruled(), {
    actors: { ...POLICY.actors, ines: { ...POLICY.actors.ines, roles: ["partner"] }, guest: "anonymous" },
    allow: { partner: ["*"] },
    granted: { wren: ["c2", "c3"] },
    revoked: { ines: ["c3"], wren: ["c2"] },
  });
  const allowed = cells
    .filter(({ expected }) => expected === "allowed")
    .map(({ actor, object }) => `${actor} ${object}`);
  expect(allowed).toEqual(["ines c1", "ines c2", "wren c3"]);
  expect(cells.filter(({ actor }) => actor === "guest").map(({ passed }) => passed)).toEqual([true, true, true, true]);
});

test("a second entry point is checked by itself", async () => {
  const entries = { ...POLICY.entries, print: "GET /charts/{object}/print" };
  const { failed } = await check((request) => ruled(request.url.endsWith("print") ? () => true : ownVet)(request), {
    entries,
  });
  expect(Object.keys(failed)).toHaveLength(6);
  expect(Object.keys(failed).every((name) => name.includes("print"))).toBe(true);
});

test.each([
  [ownVet, []],
  [(vet: Vet, chart: Chart) => vet.practice === chart.practice, ["open"]],
  [() => false, ["lost", "unproven"]],
])("GraphQL and lists are judged by what they hold, since they always answer 200 (%#)", async (rule, results) => {
  const handler: Handler = (request) => {
    const read = (id: string) => ruled(rule)({ ...request, url: `/charts/${id}` });
    if (request.url === "/charts") return [200, CHARTS.filter(({ id }) => read(id)[0] === 200)];
    const [status, chart] = read(JSON.parse(request.body).variables.id);
    const { id, notes } = chart as Chart;
    return [200, status === 200 ? { data: { chart: { id, notes } } } : { data: { chart: null }, errors: [{}] }];
  };
  const graphql = "query($id: ID!) { chart(id: $id) {id notes} owner {id} }";
  for (const entry of [
    { request: "POST /graphql", graphql, variables: { id: "{object}" }, shows: ["id", "notes"] },
    { request: "GET /charts", list: true },
  ]) {
    expect((await check(handler, { entries: { entry } })).results.sort()).toEqual(results);
  }
});

test("a list of identifiers alone must not hold a denied one", async () => {
  const entries = { invoices: { request: "GET /invoices", list: true, shows: ["id"] } };
  expect(await check(ruled(), { entries })).toMatchObject({ passed: 3, total: 9, results: ["open"] });
});

test("a policy with no allowed cells is warned of", async () => {
  expect(
    (
      await check(
        ruled(() => false),
        { allow: {} },
      )
    ).warnings,
  ).toEqual([expect.stringContaining("no allowed cells")]);
});
