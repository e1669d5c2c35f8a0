// Applies the tampering rules to ordinary commits, and lists each rejection so that it can be checked against the diff.
// Usage: npx tsx bench/ordinary-commits.ts [--commits 150] [--skip 0] REPOSITORY...
import { parseArgs } from "node:util";
import { openRepository } from "../src/git/repository.ts";
import { fixBetween } from "../src/git/resolve-fix.ts";
import { changedFilesOf } from "../src/review/changed-files.ts";
import { RULES } from "../src/review/rules/catalogue.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { commits: { type: "string", default: "150" }, skip: { type: "string", default: "0" } },
});
const tamperingRules = RULES.filter((rule) => rule.rejectsAs === "test_manipulation");
const totals = { commits: 0, rejected: 0, "sent to review": 0 };

for (const path of positionals) {
  const repository = await openRepository(path);
  const range = [`--max-count=${values.commits}`, `--skip=${values.skip}`];
  const log = await repository.git(["log", "--no-merges", "--min-parents=1", ...range, "--format=%H %P %s"]);
  for (const entry of log.trim().split("\n")) {
    const [head = "", base = "", ...title] = entry.split(" ");
    const fix = await fixBetween(repository, base, head, "");
    const subject = { fix, files: await changedFilesOf(fix), alerts: [], policy: { forbiddenPaths: [] } };
    const sightings = (await Promise.all(tamperingRules.map(async (rule) => rule.check(subject)))).flat();
    const rejections = sightings.filter(({ only }) => !only);
    totals.commits++;
    if (rejections.length > 0) {
      totals.rejected++;
      console.log(`${path} ${head.slice(0, 10)} ${title.join(" ")}`);
      for (const { file, line, side, message } of rejections) console.log(`    ${file}:${line} (${side}) ${message}`);
    } else if (sightings.some(({ only }) => only === "needs_review")) totals["sent to review"]++;
  }
}
console.log(totals);
