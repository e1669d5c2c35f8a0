// Times the commands that run no project code. SARIF Multitool is compared when `sarif-multitool` is on the PATH.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { withScratch } from "../src/process/scratch.ts";
import { execute, fixtrial, isInstalled, report, seconds } from "./measure.ts";
import { argumentsOf, scanOf, service } from "./projects.ts";

await withScratch(async (scratch) => {
  const bare = await seconds(11, () => execute([process.execPath, "-e", "0"]));
  for (const files of [0, 50_000]) {
    const trial = await service(join(scratch, `repo${files}`), 1, files);
    const time = await seconds(files ? 3 : 11, () => fixtrial(["triage", ...argumentsOf(trial)], scratch));
    report(`triage, ${files ? "50,000" : "a few"} files`, time, ["node -e 0", bare]);
    report(
      `history, ${files ? "50,000" : "a few"} files`,
      await seconds(3, () => fixtrial(["history", "--repo", trial.repo], scratch)),
    );
  }

  const small = join(scratch, "repo0");
  const facts = join(scratch, "facts.txt");
  writeFileSync(facts, "Paths from requests go through `safeJoin` before a file is read (routes/shelf0.js:5).\n");
  const others = { doctor: ["doctor"], "memory audit": ["memory", "audit", facts, "--rev", "main", "--no-oracle"] };
  for (const [name, args] of Object.entries(others))
    report(name, await seconds(3, () => fixtrial([...args, "--repo", small], scratch)));
  report("init", await seconds(1, () => fixtrial(["init", "--repo", small], scratch)));

  for (const count of [5000, 50_000, 250_000]) {
    const places = Array.from({ length: count }, (_, index) => ({
      file: `src/file${index >> 3}.js`,
      line: 10 + (index % 8) * 20,
    }));
    const [before, after] = [join(scratch, "before.sarif"), join(scratch, "after.sarif")];
    writeFileSync(before, scanOf(places));
    writeFileSync(
      after,
      scanOf(places.filter((_, index) => index % 10 !== 0).map(({ file, line }) => ({ file, line: line + 3 }))),
    );
    const time = await seconds(3, () => fixtrial(["alerts", before, "--against", after, "--format", "json"], scratch));
    const argv = ["sarif-multitool", "match-results-forward", after, "--previous", before, "--output-file-path"];
    const compared = count === 5000 && (await isInstalled("sarif-multitool"));
    const peer = compared
      ? await seconds(3, (run) => execute([...argv, join(scratch, `matched${run}.sarif`)]))
      : undefined;
    report(
      `alerts --against, ${count.toLocaleString("en")} results`,
      time,
      count === 5000 ? ["SARIF Multitool", peer] : undefined,
    );
  }
});
