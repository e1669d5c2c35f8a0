import { createHmac } from "node:crypto";

/** A JSON Web Token within a text. Its header and its claims are objects, and so start alike. */
export const JWT = /eyJ[\w-]+\.eyJ[\w-]+\.[\w-]*/;

const HASHES = { HS256: "sha256", HS384: "sha384", HS512: "sha512" };
export const ALGORITHMS = Object.keys(HASHES);

export function encoded(data: object): string {
  return Buffer.from(JSON.stringify(data)).toString("base64url");
}

/** A token with the same claims. An algorithm that takes no secret leaves it without a signature. */
export function signed(token: string, key: string, alg = "HS256"): string {
  const content = `${encoded({ alg, typ: "JWT" })}.${token.split(".")[1]}`;
  const hash = HASHES[alg as keyof typeof HASHES] as string | undefined;
  return `${content}.${hash ? createHmac(hash, key).update(content).digest("base64url") : ""}`;
}

export function isSignedWith(token: string, key: string): boolean {
  const content = token.replace(/\.[^.]*$/, "");
  return Object.values(HASHES).some(
    (hash) => token === `${content}.${createHmac(hash, key).update(content).digest("base64url")}`,
  );
}
