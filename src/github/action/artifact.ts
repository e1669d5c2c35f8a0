import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { unzipSync } from "fflate";
import * as z from "zod";
import { messageOf } from "../../model/errors.ts";
import { withScratch } from "../../process/scratch.ts";
import { readIntactRecord, writeWhole } from "../../record/store.ts";
import type { GitHub } from "../api/client.ts";
import { incomplete, type Outcome, Untried } from "../publish/outcome.ts";

/** The artifact that carries an outcome from the job that runs the fix to the job that may write. */
export const ARTIFACT = "fixtrial";

const FILES = { record: "record.json", untried: "untried.json" };
const MOST_BYTES = 64 << 20;

const Listing = z.object({ artifacts: z.array(z.object({ id: z.number(), size_in_bytes: z.number() })) });

/** Gives the file's path. */
export async function saveOutcome(outcome: Outcome, folder: string): Promise<string> {
  const file = join(folder, "untried" in outcome ? FILES.untried : FILES.record);
  await writeWhole(file, `${JSON.stringify(outcome, null, 2)}\n`);
  return file;
}

/** Whatever is wrong with the artifact is an outcome too, so that the check still finishes. */
export async function downloadOutcome(github: GitHub, repository: string, run: number): Promise<Outcome> {
  try {
    const path = `/repos/${repository}/actions`;
    const { artifacts } = await github.get(`${path}/runs/${run}/artifacts`, Listing, { name: ARTIFACT });
    const [newest] = artifacts.toSorted((a, b) => b.id - a.id);
    if (!newest) return incomplete("The run ended without a result. See its log, and run it again.");
    if (newest.size_in_bytes > MOST_BYTES) return incomplete("The run's result is over the limit of 64 MB.");
    return await outcomeIn(await github.download(`${path}/artifacts/${newest.id}/zip`));
  } catch (error) {
    return incomplete(`The run's result cannot be read: ${messageOf(error).slice(0, 1000)}`);
  }
}

/** One entry of a known name is unpacked, in memory, so the archive chooses no path. */
async function outcomeIn(zip: Uint8Array): Promise<Outcome> {
  let taken = 0;
  const entries = unzipSync(zip, {
    filter: ({ name, originalSize }) =>
      Object.values(FILES).includes(name) && originalSize <= MOST_BYTES && taken++ === 0,
  });
  const { [FILES.record]: record, [FILES.untried]: untried } = entries;
  if (untried) return Untried.parse(JSON.parse(new TextDecoder().decode(untried)));
  if (!record) return incomplete("The run's artifact holds no record of 64 MB or less. Run it again.");
  return withScratch(async (folder) => {
    await writeFile(join(folder, FILES.record), record);
    return readIntactRecord(join(folder, FILES.record));
  });
}
