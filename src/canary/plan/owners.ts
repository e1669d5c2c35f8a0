import type { Repository } from "../../git/repository.ts";
import type { Snapshot } from "../../model/fix.ts";
import { someOf } from "../../model/wording.ts";
import type { Criterion } from "../events.ts";

const ACTIVE_DAYS = 90;
const CODE_OWNERS = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"];

/** Someone who would notice a bad fix: an owner who has committed lately. */
export async function activeOwners(repository: Repository, head: Snapshot, declared?: string[]): Promise<Criterion> {
  const result = (met: boolean, reason: string): Criterion => ({ criterion: "active_owners", met, reason });
  const owners = declared ?? (await codeOwners(head));
  if (owners.length === 0) return result(false, "There is no CODEOWNERS file, and the plan lists no owners.");

  const format = "--format=%aN%x00%aE%n%cN%x00%cE";
  const log = await repository.git(["log", `--since=${ACTIVE_DAYS}.days`, format, head.revision, "--"]);
  const people = [...new Set(log.toLowerCase().split("\n"))].filter(
    (line) => line && !/\[bot\]|\0noreply@|\+copilot@/.test(line),
  );
  const names = new Set(people.flatMap(namesOf));
  const active = owners.filter((owner) => names.has(owner.toLowerCase().replace(/^@/, "")));
  const lately = `in the last ${ACTIVE_DAYS} days`;
  if (active.length > 0) return result(true, `${someOf(active)} committed ${lately}.`);

  const team = owners.find((owner) => /^@.+\//.test(owner));
  if (team && people.length > 0) {
    return result(
      true,
      `${team} owns it, and people committed ${lately}. Git cannot say whether they are in the team.`,
    );
  }
  return result(
    false,
    `No commit ${lately} is by ${someOf(owners)}. If they commit under other names, list those under owners.`,
  );
}

/** A commit's name and address, and the handle that the address may hold. */
function namesOf(person: string): string[] {
  const [name = "", address = ""] = person.split("\0");
  return [name, address, address.replace(/^\d+\+|@.*/g, "")];
}

async function codeOwners(head: Snapshot): Promise<string[]> {
  const text = (await Promise.all(CODE_OWNERS.map((file) => head.read(file)))).find((found) => found !== undefined);
  return [...new Set(text?.replace(/(^|\s)#.*/g, "").match(/(?<=[ \t])\S*@\S+/g))];
}
