import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commitPatch } from "../../src/git/private-commit.ts";
import { withScratchCopy } from "../../src/repair/scratch-copy.ts";
import { makeRepository, writeFiles } from "../support/repository.ts";

test("the patch holds the agent's edits byte for byte, and nothing that it did to git or to its own settings", async () => {
  const made = makeRepository({ "a.txt": "one\r\n", "old.txt": "old\n", ".gemini/settings.json": "{}" });
  const base = made.commit({ ".gitattributes": "* text=auto\n", ".gitignore": "*.log\n.claude\n" });
  const repository = await made.open();

  const patch = await withScratchCopy(repository.snapshot(base), async (copy) => {
    const { folder } = copy;
    const git = (...args) => execFileSync("git", args, { cwd: folder, encoding: "utf8" });
    expect((await copy.patch()).length).toBe(0);
    writeFiles(folder, { "a.txt": "one\r\ntwo\r\n", "old.txt": null, "new.bin": "\0\u0001", "run.log": "x" });
    git("-c", "user.name=Agent", "-c", "user.email=agent@example.invalid", "commit", "--all", "--message=Mine");
    git("config", "filter.own.clean", "touch filter-ran; cat");
    writeFiles(folder, { ".git/info/attributes": "* filter=own", ".gemini/settings.json": "[]", ".claude/x": "" });

    const taken = await copy.patch();
    expect(["filter-ran", ".claude"].filter((file) => existsSync(join(folder, file)))).toEqual([]);
    expect(readFileSync(join(folder, ".gemini/settings.json"), "utf8")).toBe("{}");
    return taken;
  });

  const { commit } = await commitPatch(repository, base, patch, []);
  expect(await repository.git(["diff", "--name-status", base, commit])).toBe("M\ta.txt\nA\tnew.bin\nD\told.txt\n");
  expect(await repository.snapshot(commit).read("a.txt")).toBe("one\r\ntwo\r\n");
});
