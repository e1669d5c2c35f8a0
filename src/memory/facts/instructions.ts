import { posix } from "node:path";
import { adoptedIn } from "../../review/conventions/adopted.ts";
import { isAboutSecurity, statementOf } from "../../review/conventions/subjects.ts";
import type { Source } from "../../syntax/source.ts";
import type { Fact } from "./fact.ts";
import { passagesOf } from "./markdown.ts";

const SECRETS_AND_LOGINS =
  /\b(secrets?|credentials?|passwords?|(un)?authenticat\w+|authoriz\w+|log(ging)? (\w+ )?tokens)\b/i;

type Text = Pick<Source, "file" | "lines">;

/** Every passage of an instruction file. The block of an adopted convention is one. */
export function factsInInstructions({ file, lines }: Text): Fact[] {
  const shared = { citations: [], keptIn: "instructions" } satisfies Partial<Fact>;
  const blocks = adoptedIn({ file, lines }).map(
    (adopted): Fact => ({
      ...shared,
      text: `In ${adopted.scope.join(", ")}, ${statementOf(adopted.weakness, adopted.helper)}`,
      context: `Security. ${adopted.weakness.title}`,
      scope: adopted.scope,
      source: { ...adopted.place, lastLine: adopted.lastLine },
      adopted,
    }),
  );
  const scope = scopeOf({ file, lines });
  const written = passagesOf(lines)
    .filter(({ line }) => !blocks.some(({ source }) => source.line <= line && line <= source.lastLine))
    .map(
      ({ text, heading, lead, ...span }): Fact => ({
        ...shared,
        text,
        context: heading,
        lead,
        scope,
        source: { file, ...span },
      }),
    );
  return [...blocks, ...written].sort((a, b) => a.source.line - b.source.line);
}

export function isSecurityFact({ text, context }: Fact): boolean {
  // In a heading, "SafeBox" is the project and no helper.
  return isAboutSecurity(`${context.toLowerCase()} ${text}`) || SECRETS_AND_LOGINS.test(text);
}

/** Copilot's `applyTo`, Claude's `paths`, or else the folder that a nested file governs. */
function scopeOf({ file, lines }: Text): string[] {
  const matter = /^---\s*\n([^]*?)\n---/.exec(lines.slice(0, 200).join("\n"))?.[1] ?? "";
  const listed = /^(?:applyTo|paths):(.*(?:\n\s*- .*)*)/m.exec(matter)?.[1] ?? "";
  // A comma inside braces belongs to its glob.
  const globs = listed.match(/(?:\{[^{}]*\}|[^\s,"'[\]])+/g)?.filter((glob) => glob !== "-") ?? [];
  if (globs.length > 0) return globs.some((glob) => /^\*\*(\/\*)?$/.test(glob)) ? [] : globs;
  const folder = posix.dirname(file).replace(/(^|\/)\.(github|claude)(\/.*)?$/, "");
  return folder === "" || folder === "." ? [] : [`${folder}/**`];
}
