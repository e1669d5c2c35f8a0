import { generateKeyPairSync, verify } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { maskText } from "../../src/record/mask.ts";
import { recordSchema } from "../../src/record/record.ts";
import { signatureFault, signerWith } from "../../src/record/signature.ts";
import { readIntactRecord, readRecord, storeRecord } from "../../src/record/store.ts";
import { comparison, observations, oracle, recordOf, seen } from "../support/observations.ts";

const folder = mkdtempSync(join(tmpdir(), "records-"));
afterAll(() => rmSync(folder, { recursive: true }));
const record = recordOf();
const text = JSON.stringify(record, null, 2);

function saved(content, name = "saved.json") {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

test("the published schema is that of the code (npx vitest run test/record -u writes it anew)", async () => {
  await expect(`${JSON.stringify(recordSchema(), null, 2)}\n`).toMatchFileSnapshot("../../schemas/record.schema.json");
});

test("a stored record reads back whole, and leaves no draft behind", async () => {
  const file = await storeRecord(record, join(folder, "state"));
  expect(readRecord(file)).toEqual({ record, intact: true });
  expect(readdirSync(join(folder, "state"))).toHaveLength(1);
});

test("an input with a __proto__ key reads back as it was sent", () => {
  const replay = '{"__proto__":{"marker":"1"}}';
  const stopped = [{ ...comparison("POST /settings", "polluted", "400"), replay: JSON.parse(replay) }];
  const file = saved(JSON.stringify(recordOf(observations({ alerts: [seen({ oracle: oracle({ stopped }) })] }))));
  expect(JSON.stringify(readIntactRecord(file).observations.alerts[0].oracle.stopped[0].replay)).toBe(replay);
});

test("saving it in another form is no edit", () => {
  const reordered = JSON.stringify(Object.fromEntries(Object.entries(record).toReversed()), null, 4);
  expect(readIntactRecord(saved(`\uFEFF${reordered.replaceAll("\n", "\r\n")}`))).toEqual(record);
});

test.each([
  ["a changed value", text.replace('"tried": 214', '"tried": 215')],
  ["an added field", text.replace("{", '{"approved": true,')],
])("%s is an edit", (_, content) => {
  expect(() => readIntactRecord(saved(content))).toThrow(/was edited/);
});

test.each([
  ["half a record", text.slice(0, 900), /cut short/],
  ["other JSON", "null", /not a Fixtrial record/],
  ["a later version", '{"version": 2}', /version 2\. Update/],
  ["an option for a revision", text.replace(/"head": "b+"/, '"head": "--output=x"'), /revisions\.head/],
])("%s is refused in one line", (_, content, message) => {
  expect(() => readRecord(saved(content))).toThrow(
    expect.objectContaining({ name: "InputError", message: expect.stringMatching(message) }),
  );
});

test("an oversized record is refused unread", () => {
  const file = saved("");
  truncateSync(file, 65 << 20);
  expect(() => readRecord(file)).toThrow(/limit of 64 MB/);
});

describe.each([
  ["ed25519", {}, null],
  ["ec", { namedCurve: "P-256" }, "sha256"],
])("signing with an %s key", (type, options, hash) => {
  const { privateKey, publicKey } = generateKeyPairSync(type, options);
  const file = join(folder, `${type}.json`);
  const sign = () => signerWith(saved(privateKey.export({ type: "pkcs8", format: "pem" }), "key.pem"))(record, file);
  const publicFile = (key = publicKey) => saved(key.export({ type: "spki", format: "pem" }), "key.pub");

  test("gives an envelope that checks by the DSSE specification alone", async () => {
    const { payloadType, payload, signatures } = JSON.parse(readFileSync(await sign(), "utf8"));
    const body = Buffer.from(payload, "base64");
    const signed = Buffer.concat([Buffer.from(`DSSEv1 ${payloadType.length} ${payloadType} ${body.length} `), body]);
    expect(verify(hash, signed, publicKey, Buffer.from(signatures[0].sig, "base64"))).toBe(true);
    expect(JSON.parse(body.toString())).toMatchObject({
      _type: "https://in-toto.io/Statement/v1",
      subject: [{ digest: { sha256: record.digest } }, { digest: { gitCommit: record.revisions.head } }],
      predicate: { verdict: "accepted" },
    });
  });

  test("vouches for that record under that key only", async () => {
    const envelope = await sign();
    expect(signatureFault(record, file, publicFile())).toBeNull();
    expect(signatureFault(record, file, publicFile(generateKeyPairSync(type, options).publicKey))).toMatch(
      /no signature by this key/,
    );
    expect(signatureFault(recordOf(observations({ fix_digest: "f2" })), file, publicFile())).toMatch(/another record/);
    writeFileSync(envelope, "{}");
    expect(signatureFault(record, file, publicFile())).toMatch(/not a DSSE envelope/);
  });
});

test("a file that is no key gets the command that makes one", () => {
  expect(() => signerWith(saved("hello", "key.pem"))).toThrow(/openssl genpkey/);
});

test("masking a patch hides a key's body and a setting's value, and keeps every line with its sign", () => {
  const key = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }).trim().split("\n");
  const lines = [" const kept = 1;", "-API_TOKEN=q8Zr41mKw0Lp", ...key.map((line) => `+${line}`)];
  const masked = maskText(lines.join("\n")).split("\n");
  expect(masked).toEqual([
    " const kept = 1;",
    "-API_TOKEN=q8Zr****",
    expect.stringMatching(/^\+-/),
    "+****",
    `+${key[2]}`,
  ]);
});
