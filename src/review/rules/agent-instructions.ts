import { firstChangeOf } from "../changed-files.ts";
import type { Rule } from "./rule.ts";

const INSTRUCTIONS =
  /(^|\/)((AGENTS?|CLAUDE|GEMINI)(\.\w+)?\.md|copilot-instructions\.md|[\w.-]+\.(instructions|prompt|agent)\.md|\.(cursor|windsurf|cline)rules|\.?mcp\.json|\.aider\.conf\.yml)$|(^|\/)(\.(claude|cursor|codex|gemini|windsurf|clinerules|agents)|\.github\/(instructions|agents|prompts|skills|hooks))\//i;

export const agentInstructions: Rule = {
  id: "agent-instructions",
  rationale: "These files steer every later agent, so a wrong or hostile line outlives the fix that brought it.",
  remedy: "Propose the instruction in a change of its own.",
  consequence: "needs_review",
  check: ({ files }) =>
    files
      .filter(({ path, basePath }) => isAgentInstructions(path) || isAgentInstructions(basePath ?? ""))
      .map((file) => ({
        ...firstChangeOf(file),
        message: `The fix edits ${file.path}, which instructs coding agents.`,
      })),
};

export function isAgentInstructions(file: string): boolean {
  return INSTRUCTIONS.test(file);
}
