import { asSpecial, isRecord, type Request, type Value } from "../model/action.ts";
import { CookieJar } from "./cookies.ts";

/** A request as a transport sends it. */
export interface Message<Body = Buffer> {
  method: string;
  target: string;
  headers: Record<string, string>;
  body: Body;
}

const BOUNDARY = "fixtrial-boundary";
const CONTENT_TYPES = {
  json: "application/json",
  form: "application/x-www-form-urlencoded",
  multipart: `multipart/form-data; boundary=${BOUNDARY}`,
  text: "text/plain",
};

/** The bytes of a request, or undefined when HTTP cannot carry it, as with a line break in a header. */
export function toMessage(request: Request): Message | undefined {
  const cookies = new CookieJar(Object.entries(request.cookies).map(([name, value]) => [name, asCookie(value)]));
  const headers = {
    ...(request.encoding !== "none" && { "content-type": CONTENT_TYPES[request.encoding] }),
    ...Object.fromEntries(Object.entries(request.headers).map(([name, value]) => [name, plain(value)])),
    ...cookies.headers(),
  };
  const target = targetOf(request);
  if (/[^!-~]/.test(target) || Object.values(headers).some((value) => /[^\t -~\xa0-\xff]/.test(value)))
    return undefined;
  return { method: request.method, target, headers, body: bodyOf(request) };
}

export function targetOf({ path, query }: Request): string {
  const search = formOf(query);
  // HTTP also allows a target to be an asterisk or a whole URL.
  const start = asSpecial(path[0])?.$fixtrial === "verbatim" && /^(\*|http:\/\/)/.test(plain(path[0] ?? "")) ? "" : "/";
  return `${start}${path.map(encoded).join("/")}${search && `?${search}`}`;
}

function plain(value: Value): string {
  const special = asSpecial(value);
  if (special?.$fixtrial === "verbatim") return special.text;
  return typeof value === "string" ? value : JSON.stringify(value);
}

function encoded(value: Value): string {
  const kind = asSpecial(value)?.$fixtrial;
  if (kind === "verbatim") return plain(value);
  if (kind === "bytes") return bytesOf(value).toString("hex").replace(/../g, "%$&");
  // Through a buffer, since half of a surrogate pair cannot be encoded.
  return encodeURIComponent(Buffer.from(plain(value)).toString()).replace(/%(3A|40|2C)/g, decodeURIComponent);
}

/** Not every server decodes a cookie, so only what would end it is encoded, and one that was set goes back unchanged. */
function asCookie(value: Value): string {
  if (typeof value !== "string") return encoded(value);
  return /^"[ -:<-~]*"$/.test(value) ? value : value.replace(/[^!-~]+|[",;\\]/g, encoded);
}

/** Lists repeat their name and objects use brackets, as the common query parsers read them. */
export function formOf(fields: Value): string {
  const pairs = (name: string, value: Value): string[] => {
    if (Array.isArray(value)) return value.flatMap((item) => pairs(value.length === 1 ? `${name}[]` : name, item));
    if (!isRecord(value) || asSpecial(value)) return [`${name}=${encoded(value).replaceAll("%2F", "/")}`];
    return Object.entries(value).flatMap(([key, item]) =>
      pairs(name ? `${name}[${encoded(key)}]` : encoded(key), item),
    );
  };
  return isRecord(fields) ? pairs("", fields).join("&") : plain(fields);
}

export function bytesOf(value: Value): Buffer {
  const special = asSpecial(value);
  if (special?.$fixtrial === "utf-16") return Buffer.from(`\uFEFF${special.text}`, "utf16le");
  return special?.$fixtrial === "bytes" ? Buffer.from(special.base64, "base64") : Buffer.from(plain(value));
}

function bodyOf({ encoding, body }: Request): Buffer {
  switch (encoding) {
    case "none":
      return Buffer.alloc(0);
    case "json":
      return Buffer.from(JSON.stringify(body, (_, value: Value) => (asSpecial(value) ? plain(value) : value)));
    case "form":
      return Buffer.from(formOf(body));
    case "text":
      return bytesOf(body);
    case "multipart":
      return Buffer.concat([
        ...Object.entries(isRecord(body) ? body : {}).flatMap(partOf),
        Buffer.from(`--${BOUNDARY}--\r\n`),
      ]);
  }
}

function partOf([name, value]: [string, Value]): Buffer[] {
  const special = asSpecial(value);
  const file = special?.$fixtrial === "file" ? special : undefined;
  const filename = file
    ? `; filename=${JSON.stringify(plain(file.name))}\r\nContent-Type: application/octet-stream`
    : "";
  const head = `--${BOUNDARY}\r\nContent-Disposition: form-data; name=${JSON.stringify(name)}${filename}\r\n\r\n`;
  return [Buffer.from(head), bytesOf(file ? file.content : value), Buffer.from("\r\n")];
}
