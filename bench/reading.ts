// Times the commands that run no project code. SARIF Multitool is compared when `sarif-multitool` is on the PATH.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { withScratch } from "../src/process/scratch.ts";
import { answerOf, execute, fixtrial, isInstalled, report, seconds } from "./measure.ts";
import { argumentsOf, plainResult, scanOf, service, tracedResult } from "./projects.ts";

await withScratch(async (scratch) => {
  const bare = await seconds(11, () => execute([process.execPath, "-e", "0"]));
  for (const files of [0, 50_000]) {
    const trial = await service(join(scratch, `repo${files}`), 1, { otherFiles: files });
    const time = await seconds(files ? 3 : 11, () => answerOf(["triage", ...argumentsOf(trial)], scratch));
    report(`triage, ${files ? "50,000" : "a few"} files`, time, ["node -e 0", bare]);
    const history = async () => {
      const { fixes } = await answerOf(["history", "--repo", trial.repo, "--rev", trial.head], scratch);
      assert.equal(fixes[0].attempts.length, 1);
    };
    report(`history, one autofix, ${files ? "50,000" : "a few"} files`, await seconds(3, history));
  }

  const small = join(scratch, "repo0");
  const facts = join(scratch, "facts.txt");
  writeFileSync(facts, "Paths from requests go through `safeJoin` before a file is read (routes/shelf0.js:5).\n");
  const others = { doctor: ["doctor"], "memory audit": ["memory", "audit", facts, "--rev", "main", "--no-oracle"] };
  for (const [name, args] of Object.entries(others))
    report(name, await seconds(3, () => fixtrial([...args, "--repo", small], scratch)));
  report("init", await seconds(1, () => fixtrial(["init", "--repo", small], scratch)));

  for (const [count, shape] of [
    [5000, plainResult],
    [5000, tracedResult],
    [50_000, plainResult],
    [250_000, plainResult],
  ] as const) {
    const places = Array.from({ length: count }, (_, index) => ({
      file: `src/file${index >> 3}.js`,
      line: 10 + (index % 8) * 20,
      id: index,
    }));
    const [before, after] = [join(scratch, "before.sarif"), join(scratch, "after.sarif")];
    const moved = places.filter(({ id }) => id % 10 !== 0).map((place) => ({ ...place, line: place.line + 3 }));
    writeFileSync(before, scanOf(places, { shape }));
    writeFileSync(after, scanOf(moved, { shape }));
    // Reading so long an answer takes time, so it is checked once the clock has stopped.
    let stdout = "";
    const time = await seconds(3, async () => {
      ({ stdout } = await fixtrial(["alerts", before, "--against", after, "--format", "json"], scratch));
    });
    const { open, new: opened } = JSON.parse(stdout);
    assert.deepEqual([open.filter(({ now }) => now).length, opened.length], [moved.length, 0]);
    const argv = ["sarif-multitool", "match-results-forward", after, "--previous", before, "--output-file-path"];
    const compared = count === 5000 && (await isInstalled("sarif-multitool"));
    const peer = compared
      ? await seconds(3, (run) => execute([...argv, join(scratch, `${shape.name}${run}.sarif`)]))
      : undefined;
    report(
      `alerts --against, ${count.toLocaleString("en")} results${shape === tracedResult ? " like CodeQL's" : ""}`,
      time,
      count === 5000 ? ["SARIF Multitool", peer] : undefined,
    );
  }
});
