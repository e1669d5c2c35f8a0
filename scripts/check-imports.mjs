// Data moves one way: a folder imports only from the folders listed before it.
import { readdirSync } from "node:fs";
import { cruise } from "dependency-cruiser";

const LAYERS = `model process syntax git weaknesses intake review sandbox ecosystems matrix oracle judge record report
  ledger trial canary memory repair github fleet dashboard mcp cli`.split(/\s+/);

const forbidden = [
  ...LAYERS.slice(0, -1).map((layer, index) => ({
    name: `${layer} imports a later folder`,
    from: { path: `^src/${layer}/` },
    to: { path: `^src/(${LAYERS.slice(index + 1).join("|")})/` },
  })),
  {
    name: "only process/ starts processes",
    from: { path: "^src/", pathNot: "^src/process/" },
    to: { path: "^(node:)?child_process$", dependencyTypesNot: ["type-only"] },
  },
  {
    name: "sensors take only types from the product",
    from: { path: "^sensors/" },
    to: { path: "^src/", dependencyTypesNot: ["type-only"] },
  },
].map((rule) => ({ ...rule, severity: "error" }));

const { output } = await cruise(["src", "sensors"], {
  validate: true,
  ruleSet: { forbidden },
  tsPreCompilationDeps: "specify",
  doNotFollow: { path: "node_modules" },
});

const problems = [
  ...output.summary.violations.map(({ rule, from, to }) => `${from} -> ${to}: ${rule.name}`),
  ...readdirSync("src", { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && !LAYERS.includes(entry.name))
    .map((entry) => `src/${entry.name} has no place in the order of folders`),
];
if (!output.modules.some((module) => module.source.startsWith("src/"))) problems.push("no source file was read");

console.log(problems.join("\n") || `import direction: ${output.summary.totalCruised} modules, no violation`);
process.exitCode = problems.length > 0 ? 1 : 0;
