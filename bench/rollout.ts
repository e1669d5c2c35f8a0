// Times the commands that run project code before fixes are handed to agents: `canary plan` and `memory adopt`.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { withScratch } from "../src/process/scratch.ts";
import { answerOf, execute, report, seconds } from "./measure.ts";
import { service } from "./projects.ts";

await withScratch(async (scratch) => {
  for (const count of [1, 25]) {
    const { repo, alerts } = await service(join(scratch, `repo${count}`), count);
    const [state, size] = [join(scratch, `state${count}`), count === 1 ? "one route" : `${count} routes`];
    const repositories = [
      { path: repo, alerts, owners: ["bench@localhost"], reversible_releases: true, deploys_candidates: false },
    ];
    const file = join(scratch, "canary.yml");
    writeFileSync(file, stringify({ name: "bench", percent: 100, repositories }));
    const plan = async () => {
      const { assigned } = await answerOf(["canary", "plan", file, "--repo", repo], state);
      assert.equal(assigned.length, count);
    };
    report(`canary plan, ${size}`, await seconds(1, plan));

    await execute(["git", "checkout", "--quiet", "helper"], { cwd: repo });
    const adopt = async () => {
      assert.equal((await answerOf(["memory", "adopt", "safeJoin", "--repo", repo], state)).verdict, "accepted");
    };
    report(`memory adopt, ${size}`, await seconds(1, adopt));
  }
});
