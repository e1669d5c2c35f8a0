import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { draftPolicy } from "../../src/matrix/policy/draft.ts";
import { parsePolicy, readPolicy } from "../../src/matrix/policy/read.ts";
import { policySchema } from "../../src/matrix/policy/schema.ts";
import { fileWith } from "../support/example.ts";
import { POLICY, POLICY_FILE, policyWith } from "./support.ts";

test("the published schema is that of the code (npx vitest run test/matrix/policy -u writes it anew)", async () => {
  await expect(`${JSON.stringify(policySchema(), null, 2)}\n`).toMatchFileSnapshot("../../schemas/policy.schema.json");
});

test("a file with a BOM and CRLF reads like a clean one", async () => {
  const saved = fileWith(`\ufeff${readFileSync(POLICY_FILE, "utf8").replaceAll("\n", "\r\n")}`);
  expect(await readPolicy(saved)).toEqual(await readPolicy(POLICY_FILE));
});

const many = (count: number, value: unknown) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`n${at}`, value]));

test.each([
  [{ allow: { inez: ["c1"] } }, "allow names inez, which is not one of: ines, omar, wren"],
  [{ revoked: { ines: ["C1"] } }, "revoked.ines names C1"],
  [{ alow: {} }, "alow is not a known key"],
  [{ entries: {} }, "entries is empty"],
  [{ entries: { read: "/charts/{object}" } }, "write a method and a path"],
  [{ entries: { read: "GET https://clinic.invalid/charts/{object}" } }, "write a method and a path"],
  [{ entries: { read: "GET /charts/{id}" } }, "{id} has no value"],
  [{ entries: { read: "GET /charts/c1" } }, "is the same request for every object"],
  [{ entries: { read: { request: "GET /charts/{object}", show: ["id"] } } }, "show"],
  [{ entries: { remove: "DELETE /charts/{object}" } }, "read_back"],
  [{ objects: { ...POLICY.objects, c1: {} } }, "objects.c1 has no content"],
  [{ sequences: { s: [{ as: "ines", read: "c1", expect: "denied", within: 2 }] } }, "500ms"],
  [{ sequences: { s: [{ as: "nobody", read: "c1", expect: "denied" }] } }, "as names nobody"],
  [{ actors: many(400, {}), objects: many(400, { missing: true }) }, "over 100000 cells"],
])("a mistake is named (%#)", async (changes, message) => {
  await expect(readPolicy(policyWith(changes))).rejects.toThrow(message);
});

test("a draft from OpenAPI is a valid policy that allows nothing", async () => {
  const api = `
openapi: 3.1.0
servers: [{ url: "https://clinic.invalid/v1/" }]
components:
  securitySchemes: { key: { type: apiKey, in: header, name: X-Key } }
  schemas:
    Chart: { properties: { notes: { type: string, example: Off its food }, twin: { $ref: "#/components/schemas/Chart/none" } } }
paths:
  /charts: { post: {} }
  /practices/{practice-id}/charts/{chartId}:
    parameters: [{ name: chartId, in: path, example: 7 }, { name: practice-id, in: path, schema: { example: harbour } }]
    delete: { responses: { "204": {} } }
    get:
      operationId: getChart
      responses: { 200: { content: { application/json: { schema: { $ref: "#/components/schemas/Chart" } } } } }
`;
  const draft = await draftPolicy(fileWith(api));
  expect(draft).toContain('#   "POST /v1/charts"');
  expect(await parsePolicy("draft", draft)).toMatchObject({
    actors: { owner: { headers: { "X-Key": "${OWNER_TOKEN}" } } },
    objects: { "charts-1": { id: 7, content: { notes: "Off its food" }, with: { practice_id: "harbour" } } },
    entries: {
      getChart: { request: "GET /v1/practices/{practice_id}/charts/{object}" },
      "DELETE /v1/practices/{practice-id}/charts/{chartId}": { read_back: "getChart", expect: { allowed: [204] } },
    },
    allow: { owner: [] },
  });
});
