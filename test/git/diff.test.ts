import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeFix, makeRepository } from "../support/repository.ts";

const LONG = Array.from({ length: 20 }, (_, line) => `line ${line + 1}\n`).join("");

test("reports edits, additions, deletions, renames and binary files", async () => {
  const fix = await makeFix(
    {
      "a.js": "one\r\ntwo\r\nthree\r\n",
      "gone.txt": "-- x\n",
      "old name.txt": LONG,
      "pic.png": Buffer.from([1, 0, 2]),
    },
    {
      "a.js": "zero\r\none\r\nthree\r\n",
      "gone.txt": null,
      "old name.txt": null,
      "-né w.txt": LONG.replace("line 5", "diff --git a b"),
      "pic.png": Buffer.from([1, 0, 3]),
      "z.txt": "++ no line end",
    },
    "Subject\n\nBody",
  );
  expect(fix.description).toBe("Subject\n\nBody");
  expect(fix.changes).toEqual([
    {
      basePath: "old name.txt",
      headPath: "-né w.txt",
      type: "text",
      hunks: [{ baseStart: 5, headStart: 5, removed: ["line 5"], added: ["diff --git a b"] }],
    },
    {
      basePath: "a.js",
      headPath: "a.js",
      type: "text",
      hunks: [
        { baseStart: 1, headStart: 1, removed: [], added: ["zero"] },
        { baseStart: 2, headStart: 3, removed: ["two"], added: [] },
      ],
    },
    {
      basePath: "gone.txt",
      headPath: null,
      type: "text",
      hunks: [{ baseStart: 1, headStart: 1, removed: ["-- x"], added: [] }],
    },
    { basePath: "pic.png", headPath: "pic.png", type: "binary", hunks: [] },
    {
      basePath: null,
      headPath: "z.txt",
      type: "text",
      hunks: [{ baseStart: 1, headStart: 1, removed: [], added: ["++ no line end"] }],
    },
  ]);
  expect(await fix.head.read("-né w.txt")).toContain("diff --git");
  expect(await fix.head.grep(["line 7", "zero"])).toEqual(["-né w.txt", "a.js"]);
});

test("a file that becomes a link does not shift the hunks of later files", async () => {
  const repository = makeRepository({ a: "text\n", b: "old\n" });
  rmSync(join(repository.dir, "a"));
  symlinkSync("b", join(repository.dir, "a"));
  const { changes, head } = await repository.fix({ b: "new\n" });
  expect(changes.map(({ type, hunks }) => [type, hunks.flatMap((hunk) => hunk.added)])).toEqual([
    ["symlink", ["b"]],
    ["text", ["new"]],
  ]);
  expect(await head.read("a")).toBeUndefined();
});

test("neither attributes nor the user's configuration hide or change a hunk", async () => {
  const repository = makeRepository({
    ".gitattributes": "a.js -diff\nb.js diff=odd\n",
    "a.js": "1\n",
    "b.js": "1\nsame\n1\n",
  });
  const settings = [
    "diff.external=false",
    "diff.odd.textconv=false",
    "diff.noprefix=true",
    "diff.interHunkContext=9",
    "color.ui=always",
  ];
  for (const setting of settings) repository.git("config", ...setting.split("="));
  const { changes } = await repository.fix({ "a.js": "/* \0 */ 2\n", "b.js": "2\nsame\n2\n" });
  expect(changes.map(({ hunks }) => hunks.map((hunk) => hunk.added))).toEqual([[["/* \0 */ 2"]], [["2"], ["2"]]]);
});
