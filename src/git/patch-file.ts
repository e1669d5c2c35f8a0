import { InputError } from "../model/errors.ts";
import { readInputFile } from "../process/input-file.ts";
import { type Applied, commitPatch } from "./private-commit.ts";
import type { Repository } from "./repository.ts";

export interface PatchFile {
  /** One character a byte: the patched files may be in any encoding. Empty when the file is blank. */
  bytes: string;
  /** The subjects and bodies of `git format-patch`, or whatever else stands before the diff. */
  description: string;
}

const MAX_MEGABYTES = 64;
const DIFF_START = /^(?:diff --git |--- .*\r?\n\+\+\+ )/m;
const MAIL_START = /^From [0-9a-f]{40,64} .*\n/m;
const HEADER_WITH_CR = /^((?:diff|index|---|\+\+\+|@@|\\|new|old|deleted|similarity|rename|copy) .*)\r$/gm;

export function readPatchFile(path: string): PatchFile {
  const content = readInputFile(path, "patch", MAX_MEGABYTES);
  const text = new TextDecoder().decode(content).replaceAll("\r\n", "\n");
  if (text.trim() === "") return { bytes: "", description: "" };
  if (!DIFF_START.test(text))
    throw new InputError(`${path} holds no diff. Save the output of git diff or git format-patch as UTF-8.`);
  const bytes = content.toString("latin1").replace(/^\xEF\xBB\xBF/, "");
  return {
    bytes: bytes.endsWith("\n") ? bytes : `${bytes}\n`,
    description: text.split(MAIL_START).map(messageIn).join("\n\n").trim(),
  };
}

function messageIn(mail: string): string {
  const [preamble = ""] = mail.split(DIFF_START, 1);
  const [message = ""] = preamble.split(/^---$/m, 1);
  return message.replace(/^From: [^]*?^Subject: (\[PATCH[^\]]*\] )?/m, "").trim();
}

/** Applies the patch to `parent` exactly: no fuzz, and no merge. */
export async function applyPatchFile(repository: Repository, parent: string, { bytes }: PatchFile): Promise<Applied> {
  // Where even the headers end in CRLF, an editor has converted the file, and the patched files may have either line end.
  const readings = /^\+\+\+ .*\r$|^diff --git .*\r$/m.test(bytes)
    ? [bytes.replaceAll("\r\n", "\n"), bytes.replace(HEADER_WITH_CR, "$1")]
    : [bytes];
  const depths = /^diff --git (.+) \1\r?$/m.test(bytes)
    ? ["-p0"]
    : /^diff --git /m.test(bytes)
      ? ["-p1"]
      : ["-p1", "-p0"];
  let firstFailure: Applied | undefined;
  for (const depth of depths) {
    for (const reading of readings) {
      const applied = await commitPatch(repository, parent, Buffer.from(reading, "latin1"), [depth]);
      if ("commit" in applied) return applied;
      firstFailure ??= applied;
    }
  }
  return firstFailure ?? { complaint: "" };
}
