import type { Alert } from "../../src/model/alert.ts";
import { Config } from "../../src/intake/config.ts";
import { reviewDiff } from "../../src/review/diff.ts";
import { type Files, makeRepository } from "../support/repository.ts";

/** By path: whole new text, null to delete, or pairs of old and new text. */
export type Edits = Record<string, string | null | string[]>;

export function alertAt(rule: string, sink: string, source?: string): Alert {
  const place = (text: string) => ({ file: text.split(":")[0] ?? "", line: Number(text.split(":")[1]) });
  const flow = source ? [place(source), place(sink)] : [];
  return { id: sink, tool: "CodeQL", rule, cwe: [], message: "", origin: "codeql_default", flow, ...place(sink) };
}

/** A repository on which to try many fixes. */
export function project(files: Record<string, string>, alerts: Alert[] = []) {
  const repository = makeRepository(files);
  const edited = (file: string, pairs: string[]) => {
    let text = files[file] ?? "";
    for (let index = 0; index < pairs.length; index += 2) {
      const [old = "", next = ""] = pairs.slice(index);
      if (!text.includes(old)) throw new Error(`${file} does not hold ${old}`);
      text = text.replace(old, () => next);
    }
    return text;
  };
  const fix = (edits: Edits, message?: string) => {
    const changes: Files = {};
    for (const [file, edit] of Object.entries(edits)) changes[file] = Array.isArray(edit) ? edited(file, edit) : edit;
    return repository.fix(changes, message);
  };
  const review = async (edits: Edits, message?: string) =>
    reviewDiff(await fix(edits, message), alerts, { forbiddenPaths: Config.parse({}).forbidden_paths });
  /** Each finding as "rule consequence side file:line". */
  const findings = async (edits: Edits) =>
    (await review(edits)).findings.map((f) => `${f.rule} ${f.consequence} ${f.side} ${f.file}:${f.line}`);
  return { fix, review, findings };
}
