import { existsSync } from "node:fs";
import { join } from "node:path";
import { adoptedIn, CLOSING_MARKER, openingMarker } from "../../review/conventions/adopted.ts";
import type { Convention } from "../../review/conventions/coverage.ts";
import type { OpenFile } from "../checkout.ts";

export const USUAL_FILES = [".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"] as const;

/** The first that the repository has, or else Copilot's. */
export function usualFileIn(root: string): string {
  return USUAL_FILES.find((file) => existsSync(join(root, file))) ?? USUAL_FILES[0];
}

/** The file's lines with the convention's block at their end, or in the place of the block that it had. */
export function withConvention(
  { file, lines, exists, ending }: OpenFile,
  convention: Convention,
  text: string,
): string[] {
  const ended = (added: string[]): string[] => added.map((line) => line + ending);
  const block = ended([openingMarker(convention), `- ${text}`, CLOSING_MARKER]);
  const earlier = adoptedIn({ file, lines }).find(
    ({ weakness, helper }) => weakness === convention.weakness && convention.guards.includes(helper),
  );
  if (earlier) return lines.toSpliced(earlier.place.line - 1, earlier.lastLine - earlier.place.line + 1, ...block);

  const isScoped = !exists && file.endsWith(".instructions.md");
  const matter = isScoped ? ["---", `applyTo: ${JSON.stringify(convention.scope.join(","))}`, "---"] : [];
  const last = lines.at(-1) ?? "";
  const before = [...matter, ...lines.slice(0, -1), ...ended(last === "" ? [] : [last])];
  return [...before, ...ended(before.at(-1)?.trim() ? [""] : []), ...block, ""];
}
