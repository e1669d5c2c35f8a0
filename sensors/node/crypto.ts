import crypto from "node:crypto";
import { subscribe } from "node:diagnostics_channel";
import { before, hook } from "./hook.ts";
import { mayReport, report } from "./report.ts";

const mark = process.env.FIXTRIAL_MARK ?? "";
const RANDOM = ["randomBytes", "randomInt", "randomUUID", "randomFill", "randomFillSync"];
const SLOW_HASHES = ["scrypt", "scryptSync", "pbkdf2", "pbkdf2Sync"];
/** Fewer rounds than this make a key derivation as quick to guess against as a plain hash. */
const MIN_ROUNDS = 10_000;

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
