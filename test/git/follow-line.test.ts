import fc from "fast-check";
import { expect, test } from "vitest";
import { followLine } from "../../src/git/follow-line.ts";
import { makeFix } from "../support/repository.ts";

const filler = (name: string) => Array.from({ length: 12 }, (_, line) => `${name}(${line});\n`).join("");

test("follows lines through insertions, edits, renames and moves, in both directions", async () => {
  const fix = await makeFix(
    {
      "old.js": `${filler("a")}const data = fs.readFileSync(name);\n${filler("b")}run(command, args);\n}\n`,
      "same.js": "x\n",
    },
    {
      "old.js": null,
      "new.js": `// top\n${filler("a")}const safe = check(name);\nconst data = fs.readFileSync(safe);\n${filler("b")}`,
      "helper.js": "function go() {\n  run(command, args);\n}\n",
    },
  );
  const pairs = [
    [{ file: "same.js", line: 1 }, { file: "same.js", line: 1 }, "kept"],
    [{ file: "old.js", line: 1 }, { file: "new.js", line: 2 }, "kept"],
    [{ file: "old.js", line: 13 }, { file: "new.js", line: 15 }, "edited"],
    [{ file: "old.js", line: 14 }, { file: "new.js", line: 16 }, "kept"],
    [{ file: "old.js", line: 26 }, { file: "helper.js", line: 2 }, "moved"],
  ] as const;
  for (const [base, head, how] of pairs) {
    expect(followLine(fix, base)).toEqual({ ...head, how });
    expect(followLine(fix, head, "head")).toEqual({ ...base, how });
  }
  expect(followLine(fix, { file: "old.js", line: 27 })).toBeUndefined();
  expect(followLine(fix, { file: "new.js", line: 1 }, "head")).toBeUndefined();
});

test("every line that survives random edits and reordering is found where it is", async () => {
  const lines = Array.from({ length: 30 }, (_, index) => `step${index}(value${index});`);
  const samples = fc.sample(fc.tuple(fc.subarray(lines), fc.oneof(fc.subarray(lines), fc.shuffledSubarray(lines))), {
    seed: 1,
    numRuns: 60,
  });
  const cases = samples.map((sides, index) => ({
    file: `${index}.js`,
    sides: sides.map((side) => side.map((line) => `f${index}.${line}`)),
  }));
  const filesOf = (side: number) =>
    Object.fromEntries(cases.map(({ file, sides }) => [file, `${sides[side]!.join("\n")}\n`]));
  const fix = await makeFix(filesOf(0), filesOf(1));

  for (const {
    file,
    sides: [base = [], head = []],
  } of cases) {
    for (const text of base.filter((line) => head.includes(line))) {
      const [before, after] = [
        { file, line: base.indexOf(text) + 1 },
        { file, line: head.indexOf(text) + 1 },
      ];
      expect(followLine(fix, before)).toMatchObject(after);
      expect(followLine(fix, after, "head")).toMatchObject(before);
    }
  }
});
