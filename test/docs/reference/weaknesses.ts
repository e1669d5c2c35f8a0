import { WEAKNESSES, weaknessOf } from "../../../src/weaknesses/catalogue.ts";
import { cwesOf, idOf, ROWS, rulesIn } from "../../../src/weaknesses/classify.ts";
import { probingFor } from "../../../src/languages/probes.ts";
import { code, codes, page, table } from "./markdown.ts";

const LANGUAGES = { JavaScript: "javascript", Python: "python", Java: "java", Go: "go", other: undefined };

const SUITES = {
  js: ["JavaScript", "javascript"],
  py: ["Python", "python"],
  go: ["Go", "go"],
  java: ["Java", "java"],
  actions: ["Actions", undefined],
};

function weaknessTable() {
  const rows = WEAKNESSES.map((weakness) => {
    const names = Object.keys(LANGUAGES).filter((name) => probingFor(weakness, LANGUAGES[name]));
    const probed = names.length === Object.keys(LANGUAGES).length ? "Any" : names.join(", ");
    return [code(weakness.id), cwesOf(weakness).join(", "), probed || "Not searched"];
  });
  return table(["`alert_class`", "CWE", "Languages"], rows);
}

function codeqlSections() {
  const rules = ROWS.flatMap(([key, { codeql, noOracle }]) =>
    rulesIn(codeql).map((rule) => {
      const [suite, language] = SUITES[rule.split("/")[0]];
      const weakness = weaknessOf({ rule, cwe: [] });
      const hasNoProbes = weakness?.probing && !probingFor(weakness, language);
      const reason = noOracle ?? (hasNoProbes ? "Its probes are only for other languages." : undefined);
      return { rule, suite, id: idOf(key), reason };
    }),
  );
  const counts = Object.values(SUITES).map(([name]) => {
    const own = rules.filter(({ suite }) => suite === name);
    return `${own.filter(({ reason }) => !reason).length} of ${own.length} for ${name}`;
  });
  const listOf = (chosen: typeof rules) =>
    [...new Set(chosen.map(({ id }) => id))]
      .map((id) => {
        const own = chosen.filter((rule) => rule.id === id);
        return `- **${id}.** ${[own[0].reason ?? [], codes(own.map(({ rule }) => rule))].flat().join(" ")}`;
      })
      .join("\n");
  return [
    "## CodeQL's default suite",
    `Security rules with an oracle, as of August 2026: ${counts.join(", ")}.`,
    "### With an oracle",
    listOf(rules.filter(({ reason }) => !reason)),
    "### Without one",
    listOf(rules.filter(({ reason }) => reason)),
  ];
}

export function weaknessesPage() {
  const cwes = ROWS.flatMap(([, { cwes = [], noOracle }]) => (noOracle ? [] : cwes)).sort((a, b) => a - b);
  return page(
    "Weaknesses and scanner rules",
    "An alert's class comes from its rule's id in `src/weaknesses/rule-table.ts`, or else from a CWE with one meaning. A class with no oracle is `cwe-N`, or the rule's id.",
    "## Weaknesses",
    "`--cwe` takes any CWE here. JavaScript includes TypeScript. Classes that are not searched have oracles of their own: [workflows](../oracle.md#workflows) and [access policies](../access.md#in-a-trial).",
    weaknessTable(),
    "## CWEs with one meaning",
    `${cwes.join(", ")}.`,
    ...codeqlSections(),
  );
}
