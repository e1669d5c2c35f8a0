import { describe, expect, test } from "vitest";
import { CHARTS, check, type Handler, ownVet, POLICY, ruled } from "./support.ts";

const WRITES = { allowWrites: true };

describe("a write", () => {
  const entries = {
    ...POLICY.entries,
    edit: { request: "PATCH /charts/{object}", json: { notes: "{mark}" }, read_back: "read" },
    remove: { request: "DELETE /charts/{object}", read_back: "read" },
  };

  /** `applies` says whether a write with this status takes effect. */
  function editable(applies: (status: number) => boolean): Handler {
    const charts = structuredClone(CHARTS);
    return (request) => {
      const [status, body] = ruled(ownVet, charts)(request);
      if (request.method === "GET") return [status, body];
      const at = charts.findIndex(({ id }) => request.url.endsWith(id));
      if (at >= 0 && applies(status))
        charts.splice(at, 1, ...(request.body ? [{ ...charts[at], ...JSON.parse(request.body) }] : []));
      return [status === 200 ? 204 : status, ""];
    };
  }

  test("passes when only the allowed ones take effect", async () => {
    const { read, edit, remove } = entries;
    for (const write of [edit, remove]) {
      const report = await check(
        editable((status) => status === 200),
        { entries: { read, write } },
        WRITES,
      );
      expect(report).toMatchObject({ passed: 24, total: 24 });
    }
    // Deleting what an earlier entry has rewritten.
    expect(
      (
        await check(
          editable((status) => status === 200),
          { entries },
          WRITES,
        )
      ).failed,
    ).toEqual({});
  });

  test("is caught by reading back when it is refused and still made, or accepted and not made", async () => {
    const { read, edit } = entries;
    expect(
      await check(
        editable(() => true),
        { entries: { read, edit } },
        WRITES,
      ),
    ).toMatchObject({ passed: 18, results: ["open"] });
    expect(
      await check(
        editable(() => false),
        { entries },
        WRITES,
      ),
    ).toMatchObject({ passed: 30, results: ["lost"] });
  });

  test("is not sent unless asked for, and then the run is no pass", async () => {
    const report = await check(
      editable(() => true),
      { entries },
    );
    expect(report).toMatchObject({ passed: 12, total: 36, results: ["skipped"], verdict: "needs_review" });
    expect(report.requests.filter(({ method }) => method !== "GET")).toEqual([]);
  });
});

test("set-up captures the identifiers of what it makes", async () => {
  const charts: object[] = [];
  const handler: Handler = (request) => {
    if (request.method === "GET") return ruled(ownVet, charts)(request);
    charts.push({ id: "k81", vet: "ines", ...JSON.parse(request.body) });
    return [201, { chart: { id: "k81" } }];
  };
  const policy = {
    setup: [
      { as: "ines", request: "POST /charts", json: { notes: "Swallowed a sock" }, capture: { made: "chart.id" } },
    ],
    objects: { fresh: { id: "{made}", content: { id: "{made}", notes: "Swallowed a sock" } } },
    allow: { ines: ["fresh"] },
    proof: "GET /invoices",
  };
  await expect(check(handler, policy)).rejects.toThrow("--allow-writes");
  expect(charts).toEqual([]);
  expect(await check(handler, policy, WRITES)).toMatchObject({ passed: 3, total: 3 });
  expect(await check(() => [500], policy, WRITES)).toMatchObject({ passed: 0, results: ["unproven"] });
});

test("each attempt must add its audit record, whatever the log held before", async () => {
  const log: object[] = [];
  const audited =
    (logs: (status: number) => boolean): Handler =>
    (request) => {
      if (request.url === "/log") return [200, log.map((record) => JSON.stringify(record)).join("\n")];
      const answer = ruled()(request);
      const record = {
        who: request.headers.authorization?.slice(11),
        chart: request.url.slice(8),
        ok: answer[0] === 200,
      };
      if (logs(answer[0])) log.push(record);
      return answer;
    };
  const audit = { request: "GET /log", record: { who: "{actor}", chart: "{object}", ok: "{allowed}" }, within: "0ms" };
  expect(
    await check(
      audited(() => true),
      { audit },
    ),
  ).toMatchObject({ passed: 21, total: 21 });
  const report = await check(
    audited((status) => status === 200),
    { audit },
  );
  expect(report).toMatchObject({ passed: 15, results: ["open"] });
  expect(report.failed).toHaveProperty(["audit: omar · read · c1"]);
});

describe("a revocation", () => {
  const sequence = (revoked: object) => ({
    sequences: {
      handover: [
        { as: "ines", read: "c1", expect: "allowed" },
        { request: "POST /handover" },
        { as: "ines", read: "c1", expect: "denied", ...revoked },
        { as: "omar", read: "c1", expect: "allowed" },
      ],
    },
  });

  /** The former vet keeps access for so many reads after the handover. */
  function lingering(reads: (overlapped: boolean) => number): Handler {
    const charts = structuredClone(CHARTS);
    let [left, handingOver, overlapped] = [0, false, false];
    return async (request) => {
      overlapped ||= handingOver;
      if (request.url !== "/handover") return ruled((vet, chart) => ownVet(vet, chart) || left-- > 0, charts)(request);
      handingOver = true;
      await new Promise((resolve) => setTimeout(resolve, 150));
      [charts[0]!.vet, handingOver, left] = ["omar", false, reads(overlapped)];
      return [200];
    };
  }

  test("that holds at once has no window", async () => {
    const { cells, failed } = await check(
      lingering(() => 0),
      sequence({}),
      WRITES,
    );
    expect(failed).toEqual({});
    expect(cells.at(-2)?.window_ms).toBe(0);
  });

  test("that lags is measured, and fails only past the declared time", async () => {
    const late = await check(
      lingering(() => 12),
      sequence({ within: "100ms" }),
      WRITES,
    );
    expect(late.failed).toEqual({ "handover #3: ines · read · c1": "open" });
    // Twelve reads, with a pause of 20 ms after each.
    expect(late.cells.at(-2)?.window_ms).toBeGreaterThan(200);
    const inTime = await check(
      lingering(() => 2),
      sequence({ within: "1s" }),
      WRITES,
    );
    expect(inTime.failed).toEqual({});
    expect(inTime.cells.at(-2)?.window_ms).toBeGreaterThan(0);
  });

  test("that a concurrent read undoes is caught only with readers", async () => {
    const racy = () => lingering((overlapped) => (overlapped ? 8 : 0));
    expect((await check(racy(), sequence({}), WRITES)).failed).toEqual({});
    expect((await check(racy(), sequence({ readers: 3 }), WRITES)).results).toEqual(["open"]);
  });

  test("is not shown when the change itself fails", async () => {
    expect((await check(ruled(), sequence({}), WRITES)).results).toEqual(["unproven"]);
  });
});
