import crypto from "node:crypto";
import { subscribe } from "node:diagnostics_channel";
import { before, hook } from "./hook.ts";
import { briefing, mayReport, report } from "./report.ts";

const mark = process.env.FIXTRIAL_MARK ?? "";
const RANDOM = ["randomBytes", "randomInt", "randomUUID", "randomFill", "randomFillSync"];
const SLOW_HASHES = ["scrypt", "scryptSync", "pbkdf2", "pbkdf2Sync"];
/** Fewer rounds than this make a key derivation as quick to guess against as a plain hash. */
const MIN_ROUNDS = 10_000;
/** Code that draws again until a byte suits it would never end. */
const MAX_SUPPLIED = 4096;

function note(primitive: string, data?: unknown): void {
  const marked = (typeof data === "string" || Buffer.isBuffer(data)) && data.includes(mark);
  if (mayReport("crypto")) report({ type: "crypto", primitive: primitive.toLowerCase(), marked });
}

export function watchCrypto(): void {
  for (const name of ["createHash", "createHmac", "createCipheriv", "createCipher"]) {
    hook(crypto, name, (proceed, args) => {
      const made = proceed(args) as object;
      before(made, "update", ([data]) => note(`${name === "createHmac" ? "hmac-" : ""}${String(args[0])}`, data));
      return made;
    });
  }
  before(crypto, "hash", ([algorithm, data]) => note(String(algorithm), data));
  for (const name of SLOW_HASHES) {
    before(crypto, name, ([data, , rounds]) =>
      note(name.startsWith("pbkdf2") && Number(rounds) < MIN_ROUNDS ? "quick-pbkdf2" : "slow-hash", data),
    );
  }
}

/** Makes `Math.random` repeat with every second request, so that whatever it alone decides repeats too. */
export function watchRandomness(): void {
  for (const name of RANDOM) before(crypto, name, () => note("secure-random"));
  for (const name of ["getRandomValues", "randomUUID"])
    before(Object.getPrototypeOf(crypto.webcrypto), name, () => note("secure-random"));
  supplyRandomBytes();
  let requests = 0;
  let drawn = 0;
  subscribe("http.server.request.start", () => {
    requests += 1;
    drawn = 0;
  });
  const { createHash } = crypto;
  Math.random = (): number =>
    createHash("sha256")
      .update(`${requests % 2} ${drawn++}`)
      .digest()
      .readUIntBE(0, 6) /
    2 ** 48;
}

/** An input may choose the first secure random byte of its action, and one value for all that follow. */
function supplyRandomBytes(): void {
  let supplied = 0;
  subscribe("http.server.request.start", () => (supplied = 0));
  const supply = (proceed: (args: unknown[]) => unknown, args: unknown[]): unknown => {
    const drawn = proceed(args);
    const [first, rest] = (briefing.given["random bytes"] ?? []) as number[];
    if (first === undefined || !ArrayBuffer.isView(drawn) || supplied > MAX_SUPPLIED) return drawn;
    const bytes = new Uint8Array(drawn.buffer, drawn.byteOffset, drawn.byteLength).fill(rest ?? 0);
    if (supplied === 0) bytes[0] = first;
    supplied += bytes.length;
    note("supplied-random");
    return drawn;
  };
  for (const name of ["randomBytes", "randomFillSync"]) hook(crypto, name, supply);
  hook(Object.getPrototypeOf(crypto.webcrypto), "getRandomValues", supply);
}
