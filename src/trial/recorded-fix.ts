import { maskText } from "../record/mask.ts";
import type { RecordedFix } from "../record/record.ts";
import type { Submission } from "./submission.ts";

const MAX_PATCH_CHARACTERS = 8 << 20;
const DIFF = `diff-tree --patch --full-index --find-renames --diff-algorithm=histogram --indent-heuristic --unified=3
  --no-ext-diff --no-textconv --no-color`.split(/\s+/);

/** The fix in a form that a record can carry to another machine. */
export async function recordFix(submission: Submission): Promise<RecordedFix> {
  const original = await patchOf(submission);
  const patch = original !== null && original.length <= MAX_PATCH_CHARACTERS ? maskText(original) : "";
  return {
    patch,
    patch_is_exact: patch === original && !/\uFFFD|^Binary files .* differ$/m.test(patch),
    description: maskText(submission.fix?.description ?? ""),
  };
}

async function patchOf({ repository, fix, head, obstacle, refusedPatch }: Submission): Promise<string | null> {
  if (!fix) return obstacle?.kind === "no_candidate" ? "" : refusedPatch;
  // Binary content cannot be masked, so it is carried only when no commit holds it.
  return repository.git([...DIFF, ...(head ? [] : ["--binary"]), fix.base.revision, fix.head.revision, "--"]);
}
