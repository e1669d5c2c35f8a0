// The format of `copilot memories import`: one JSON object a line.
import * as z from "zod";
import type { Place } from "../../model/alert.ts";
import { InputError } from "../../model/errors.ts";
import { citationOf, citationsIn, type Fact, withPlainSpaces } from "./fact.ts";

const lineNumber = z.int().nonnegative().nullish();

/** Only `fact` is required here, since the shape of an export is not documented. */
const Entry = z.object({
  subject: z.string().nullish(),
  fact: z.string().trim().min(1),
  reason: z.string().nullish(),
  citations: z
    .array(
      z.discriminatedUnion("type", [
        z.object({ type: z.literal("file"), path: z.string(), lineStart: lineNumber, lineEnd: lineNumber }),
        z.object({ type: z.literal("text"), text: z.string() }),
      ]),
    )
    .nullish(),
});

export function factsInJsonLines(file: string, lines: string[]): Fact[] {
  return lines.flatMap((text, index) => (text.trim() === "" ? [] : factOn(text, { file, line: index + 1 })));
}

function factOn(text: string, { file, line }: Place): Fact {
  const refusal = (cause: string): InputError =>
    new InputError(`${file}:${line}: ${cause}. Give one JSON object a line, as copilot memories import takes.`);
  let value: unknown;
  try {
    value = JSON.parse(text, (_, part: unknown) => (typeof part === "string" ? withPlainSpaces(part) : part));
  } catch {
    throw refusal("the line is not JSON");
  }
  const { data, error } = Entry.safeParse(value);
  if (!data) throw refusal(`${error.issues[0]?.path.join(".") || "the entry"} is missing or has the wrong form`);
  return {
    text: data.fact,
    context: [data.subject, data.reason].filter(Boolean).join(". "),
    citations: (data.citations ?? []).flatMap((cited) =>
      cited.type === "text"
        ? citationsIn(cited.text)
        : citationOf(cited.path, cited.lineStart ? [cited.lineStart, cited.lineEnd || cited.lineStart] : null),
    ),
    scope: [],
    keptIn: "store",
    source: { file, line, lastLine: line },
  };
}

export interface Memory {
  id: string;
  repository: { host: string; owner: string; name: string };
  subject: string;
  fact: string;
  reason: string;
  citations: (Place & { lastLine: number })[];
}

export function importLine({ id, repository, citations, ...words }: Memory): string {
  return JSON.stringify({
    type: "memory",
    version: 1,
    externalId: id,
    scope: { type: "repository", repository },
    ...words,
    citations: citations.map(({ file, line, lastLine }) => ({
      type: "file",
      path: file,
      lineStart: line,
      lineEnd: lastLine,
    })),
  });
}
