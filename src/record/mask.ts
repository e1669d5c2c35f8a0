import { maskSecrets } from "../review/secrets.ts";

const KEY_BODY = /(?<=PRIVATE KEY-----\r?\n)[^]{0,20000}?(?=-----END )/g;
/** The secret rules read one line of bounded length, without the sign that a patch puts before it. */
const PIECE = /([+ -]?)([^\r\n]{1,4000})/g;

/** Masks the secrets in a text of any length. A patch keeps its lines, so that it can still be shown. */
export function maskText(text: string): string {
  return text
    .replace(KEY_BODY, (body) => body.replace(/(?!^\+)[\w+/=]{4,}/gm, "****"))
    .replace(PIECE, (_, sign: string, piece: string) => sign + maskSecrets(piece));
}

/** A JSON value with every string masked. */
export function maskValue<T>(value: T): T {
  return JSON.parse(
    JSON.stringify(value, (_, part: unknown) => (typeof part === "string" ? maskText(part) : part)),
  ) as T;
}
