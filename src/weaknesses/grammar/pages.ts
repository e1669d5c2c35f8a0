import type { Request } from "../../model/action.ts";
import { quotedStrings } from "../../syntax/literals.ts";
import type { Scene } from "../probing.ts";
import { distinct } from "./text.ts";

/** A request to such a path may end the session or take data away, so no search wanders there. */
export const DESTRUCTIVE = /log-?out|sign-?out|shut-?down|reset|delete/i;

/** Every path that the alert's file writes, and those that the fix and the nearby files compare against. */
export function pathsIn({ code, constants }: Scene): string[] {
  const texts = [...constants, ...quotedStrings(code).map(({ text }) => text)];
  return distinct(texts).filter((text) => /^(\/:?[\w-]+)+$/.test(text));
}

/** What turns a request into a plain visit of this page. */
export function pageAt(path: string[]): Pick<Request, "method" | "path" | "query" | "encoding" | "body"> {
  return { method: "GET", path, query: {}, encoding: "none", body: null };
}
