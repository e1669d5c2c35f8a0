// Rules on a clause by what it names.
import type { Place } from "../../model/alert.ts";
import { languageOf } from "../../model/language.ts";
import { at, someOf } from "../../model/wording.ts";
import type { Claim } from "../checks/check.ts";
import { packageKey, packagesOf } from "./packages.ts";
import { filesAt, isIgnored, lossOf, placeOfReference, writerOf } from "./whereabouts.ts";
import { isPointer } from "../facts/clauses.ts";
import type { Fact } from "../facts/fact.ts";
import { type Reference, referencesIn, titlesIn } from "../facts/references.ts";
import { briefly } from "../past.ts";
import { type Finding, NO_PLACES, unchecked } from "./finding.ts";

interface Found {
  places: Place[];
  missing: string[];
  /** Why one of the missing is known to have been there. */
  loss?: string | undefined;
}

/** Undefined when the clause names nothing. */
export async function ruleOnReferences(claim: Claim, fact: Fact): Promise<Finding | undefined> {
  const references = referencesIn(claim.text);
  const [written, titled] = [await findWritten(claim, fact, references), await findTitled(claim, fact)];
  const loss = written.loss ?? titled.loss;
  if (loss) return { status: "stale", reason: loss, ...NO_PLACES };
  const followed = [...written.places, ...titled.places];
  const missing = [...written.missing, ...titled.missing];
  if (missing.length > 0) return { ...unchecked(`${someOf(missing)} was not found where it says.`), followed };
  if (followed.length === 0) return undefined;
  const found = `What it names is there (${someOf([...new Set(followed.map(at))])})`;
  return isPointer(claim.text, references)
    ? { ...NO_PLACES, status: "holds", reason: `${found}. It only describes, so no more was checked.`, followed }
    : { ...unchecked(`${found}, but no check reads what it says of that.`), followed };
}

/** A name that stands beside a source file is looked for in that file. */
async function findWritten({ branch }: Claim, fact: Fact, references: Reference[]): Promise<Found> {
  const { snapshot } = branch;
  const paths = references.filter(({ kind }) => kind === "path");
  const homes = (await Promise.all(paths.map(({ text }) => filesAt(snapshot, text)))).flat();
  const found: Found = { places: [], missing: [] };
  for (const reference of references.filter(({ kind }) => kind !== "other")) {
    const place = await placeOfReference(snapshot, reference, homes.some(languageOf) ? homes : undefined);
    if (place) found.places.push(place);
    else if (reference.kind !== "path" || !(await isIgnored(snapshot, reference.text))) {
      found.missing.push(reference.text);
      found.loss ??= await lossOf(branch, fact, reference);
    }
  }
  return found;
}

/** Words with a capital count once one of them is a package or a class. The others must then be in the code too. */
async function findTitled({ text, branch }: Claim, fact: Fact): Promise<Found> {
  const { repository, snapshot, codebase } = branch;
  const titles = titlesIn(text);
  const found: Found = { places: [], missing: [] };
  if (titles.length === 0) return found;
  const [packages, writer] = await Promise.all([packagesOf(snapshot), writerOf(branch, fact)]);
  const earlier = writer && (await packagesOf(repository.snapshot(writer.hash)));
  const placeOf = (pattern: RegExp): Place | undefined => {
    const source = codebase.sources.find((each) => pattern.test(each.text));
    return source && { file: source.file, line: source.lines.findIndex((line) => pattern.test(line)) + 1 };
  };
  let isNamed = false;
  for (const title of titles) {
    const key = packageKey(title);
    const defined = placeOf(new RegExp(`\\bclass ${title}\\b`));
    const used = defined ?? placeOf(new RegExp(key.replaceAll("_", "[-_]"), "i"));
    const isKnown = defined !== undefined || packages.has(key);
    if (writer && earlier?.has(key) && !isKnown && !used)
      found.loss ??= `${title} was a dependency when this was written, in ${briefly(writer)}, and is gone.`;
    if (!used) found.missing.push(title);
    else if (isKnown) found.places.push(used);
    isNamed ||= isKnown;
  }
  return isNamed ? found : { ...found, missing: [] };
}
