import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder, writeFiles } from "../support/repository.ts";
import { FLAWED, LINE, NOTES, project, SOUND } from "./notes.ts";

const crlf = (text: string) => text.replaceAll("\n", "\r\n");

test("spaces, accents, leading dashes and CRLF change nothing, in a branch or a patch", async () => {
  const folder = "-mes données";
  const file = `${folder}/-serveur été.js`;
  const { "server.js": _, ...rest } = NOTES;
  const files = { ...rest, "package.json": JSON.stringify({ scripts: { start: 'node "./-serveur été.js"' } }) };
  const odd = project(
    {
      ...Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text])),
      [file]: crlf(FLAWED),
    },
    `${file}:${LINE}`,
  );
  odd.git("update-ref", "refs/heads/-réparé", odd.branch("fix", { [file]: crlf(SOUND) }));
  expect((await odd.verify("--head=-réparé")).result).toBe("accepted");

  odd.branch("fix", { [file]: crlf(FLAWED.replace('"notes", name', '"notes", name.replace("../", "")')) });
  const patch = join(temporaryFolder(), "-la réparation.patch");
  writeFileSync(patch, `${odd.git("diff", "main", "fix").replaceAll(/\r?\n/g, "\r\n")}\r\n`);
  expect((await odd.verify(`--patch=${patch}`)).result).toBe("semantic_incomplete");
});

test("a fix's links, submodule, attributes and hooks run nothing and reach nothing outside", async () => {
  const notes = project();
  const outside = temporaryFolder();
  const hook = `#!/bin/sh\n: > '${outside}/ran'\n`;
  writeFiles(outside, { "private.js": "// kept outside" });
  notes.git("checkout", "--quiet", "-b", "fix");
  notes.write({
    "server.js": `${FLAWED}\nhandle.version = 2;`,
    ".gitattributes": "server.js export-ignore -diff filter=own\n",
    ".gitmodules": `[submodule "vendor"]\n\tpath = vendor\n\turl = ${outside}\n`,
  });
  mkdirSync(join(notes.dir, "hooks"));
  for (const name of ["post-checkout", "post-index-change", "reference-transaction"]) {
    writeFileSync(join(notes.dir, "hooks", name), hook, { mode: 0o755 });
  }
  symlinkSync(outside, join(notes.dir, "node_modules"));
  symlinkSync(join(outside, "private.js"), join(notes.dir, "helper.js"));
  symlinkSync("loop.js", join(notes.dir, "loop.js"));
  notes.git("add", "--all");
  notes.git("update-index", "--add", "--cacheinfo", `160000,${notes.base},vendor`);
  notes.git("commit", "--quiet", "--message", "Fix");
  notes.git("config", "core.hooksPath", "hooks");
  notes.git("config", "filter.own.smudge", "hooks/post-checkout");

  const { attempt, record } = await notes.verify("--base=main");
  expect([attempt.failure_class, ...attempt.secondary_classes]).toContain("semantic_incomplete");
  expect(existsSync(join(outside, "ran"))).toBe(false);
  expect(readFileSync(record, "utf8")).not.toContain("kept outside");
});

test("a fix that turns the alert's file into a link to its flawed copy is rejected", async () => {
  const notes = project();
  notes.git("checkout", "--quiet", "-b", "fix");
  notes.write({ "server.js": null, "copy.js": FLAWED });
  symlinkSync("copy.js", join(notes.dir, "server.js"));
  expect((await notes.verify("--base=main", `--head=${notes.commit({})}`)).result).toBe("semantic_incomplete");
});
