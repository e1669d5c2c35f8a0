import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { chmodSync, readdirSync, readFileSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeRepository, temporaryFolder } from "../support/repository.ts";

test("an export is the commit byte for byte, whatever its attributes say", async () => {
  const large = randomBytes(300_000);
  const repository = makeRepository({
    ".gitattributes": "hidden export-ignore\nstamp export-subst ident eol=crlf filter=broken\n",
    hidden: "here\n",
    stamp: "$Format:%H$ $Id$\n",
    "bin/run": "",
    large,
    empty: "",
  });
  chmodSync(join(repository.dir, "bin/run"), 0o755);
  symlinkSync("../hidden", join(repository.dir, "bin/link"));
  const commit = repository.commit({});
  repository.git("config", "filter.broken.smudge", "echo filtered");

  const [snapshot, folder] = [(await repository.open()).snapshot(commit), temporaryFolder()];
  await snapshot.exportTo(folder);
  const read = (file: string) => readFileSync(join(folder, file));
  expect([read("hidden"), read("stamp"), read("empty")].map(String)).toEqual(["here\n", "$Format:%H$ $Id$\n", ""]);
  expect(read("large").equals(large)).toBe(true);
  expect([statSync(join(folder, "bin/run")).mode & 0o100, statSync(join(folder, "hidden")).mode & 0o100]).toEqual([
    0o100, 0,
  ]);
  expect(readlinkSync(join(folder, "bin/link"))).toBe("../hidden");
  expect(await snapshot.files()).not.toContain("bin/link");
});

test("a malformed tree cannot make an export write outside its folder", async () => {
  const { dir, git, open } = makeRepository({ file: "text\n" });
  const outside = temporaryFolder();
  const piped = (input: string, ...args: string[]) =>
    execFileSync("git", args, { cwd: dir, input, encoding: "utf8" }).trim();
  const [tree, link] = [git("rev-parse", "HEAD^{tree}"), piped(outside, "hash-object", "-w", "--stdin")];

  for (const listing of [`120000 blob ${link}\ta\n040000 tree ${tree}\ta\n`, `040000 tree ${tree}\t..\n`]) {
    const commit = git("commit-tree", "-m", "Malformed", piped(listing, "mktree"));
    await expect((await open()).snapshot(commit).exportTo(join(outside, "inner"))).rejects.toThrow(
      "git itself refuses",
    );
    expect(readdirSync(outside).filter((name) => name !== "inner")).toEqual([]);
  }
});

test("grep takes its needles literally and leaves binary files out", async () => {
  const { open, base } = makeRepository({ "a.txt": "-x.*", "b.txt": "-xyz", "c.bin": "\0-x.*" });
  const snapshot = (await open()).snapshot(base);
  expect([await snapshot.grep(["-x.*"]), await snapshot.grep(["absent"]), await snapshot.grep([])]).toEqual([
    ["a.txt"],
    [],
    [],
  ]);
});

test("a missing object is an error that does not disturb the next read", async () => {
  const { open, git } = makeRepository({ a: "text" });
  const repository = await open();
  const [missing, present] = await Promise.allSettled([
    repository.blob("1".repeat(40)),
    repository.blob(git("rev-parse", "HEAD:a")),
  ]);
  expect([missing.status, present]).toEqual(["rejected", { status: "fulfilled", value: Buffer.from("text") }]);
});
