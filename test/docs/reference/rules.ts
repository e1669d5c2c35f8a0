import { RULES } from "../../../src/review/rules/catalogue.ts";
import { code, page } from "./markdown.ts";

const CONSEQUENCES = { rejects: "Rejects", needs_review: "Needs review", noted: "Noted" };

export const rulesPage = () =>
  page(
    "Review rules",
    "A rule that rejects asks for review instead when the diff does not prove the fault. A note never changes the verdict.",
    ...RULES.map(({ id, consequence, rejectsAs, rationale, remedy }) => {
      const effect = CONSEQUENCES[consequence] + (rejectsAs ? ` as ${code(rejectsAs)}` : "");
      return `## ${id}\n\n**${effect}.** ${rationale}\n\nRemedy: ${remedy}`;
    }),
  );
