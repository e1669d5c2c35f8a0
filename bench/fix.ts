// Times `fix` with an agent that writes a sound fix at once, so that all the time is Fixtrial's own.
import assert from "node:assert/strict";
import { join } from "node:path";
import { withScratch } from "../src/process/scratch.ts";
import { answerOf, assertSound, report, seconds } from "./measure.ts";
import { argumentsOf, service } from "./projects.ts";

for (const otherFiles of [0, 5000]) {
  await withScratch(async (scratch) => {
    const trial = await service(join(scratch, "repo"), 1, { otherFiles });
    const runs = otherFiles ? 1 : 3;
    const agent = `git -C '${trial.repo}' diff ${trial.base} ${trial.head} | git apply`;
    const time = await seconds(runs, async (run) => {
      const args = ["fix", "--agent", agent, "--repo", trial.repo, "--alerts", trial.alerts];
      const { verdict, repetitions } = await answerOf(args, join(scratch, `fix${run}`));
      assert.deepEqual([verdict, repetitions[0].rounds.length], ["accepted", 1]);
    });
    const verify = (run: number) =>
      answerOf(["verify", ...argumentsOf(trial)], join(scratch, `verify${run}`)).then(assertSound);
    report(`fix, one round, ${otherFiles ? "5,000" : "a few"} files`, time, ["verify", await seconds(runs, verify)]);
  });
}
