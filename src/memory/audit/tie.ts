// Ties prose to code. A fact becomes a convention only where the code shows its helper, or its cited guard, before a sink.
import picomatch from "picomatch";
import type { Place } from "../../model/alert.ts";
import { languageOf } from "../../model/language.ts";
import {
  type Convention,
  type Coverage,
  coverageOf,
  isFollowedAnywhere,
  isUnderstood,
  sinksUnder,
  type Use,
  useAt,
} from "../../review/conventions/coverage.ts";
import { callsNamed, definitionsNamed } from "../../review/conventions/helpers.ts";
import { GUARDABLE, isAboutSecurity, weaknessesNamedIn } from "../../review/conventions/subjects.ts";
import type { Codebase } from "../../review/flow/codebase.ts";
import type { Guard } from "../../review/flow/guards.ts";
import { SANITIZER } from "../../review/flow/vocabulary.ts";
import { all, fieldOf, type Routine } from "../../syntax/outline.ts";
import { kindOf } from "../../syntax/parse.ts";
import type { Weakness } from "../../weaknesses/weakness.ts";
import type { Citation, Fact } from "../facts/fact.ts";
import { sentencesOf } from "../facts/markdown.ts";
import { helpersIn, isOperation, lastName } from "../facts/names.ts";

export interface Tie {
  convention: Convention;
  coverage: Coverage;
}

/** An instruction file also describes its project, and a description claims nothing of other places. */
const PRESCRIBES = /\b(always|must|should|never|all|every|any|use|through|before|required?|wrap|call)\b/i;
/** "In `src/api/`", "under a/, b/ and c.js". */
const SCOPE = /\b(?:in|under|within|inside)\s((?:`?[\w.*-]*[/.][\w.*/-]*`?(?:,\s|,?\sand\s)?){1,40})/gi;
export const GUARD_NAME =
  /safe|secur|saniti[sz]|escape|quote|valid|assert|ensure|check|guard|resolve|confine|contain|allow/i;
const INTERNAL = /^[_#]|^constructor$/;
const GUARDING = /valid|check|guard|contain|confine|outside|reject|through|\buser/i;
/** "All file operations must validate paths through `Gatekeeper`". */
const DEMANDED =
  /\b(?:[Aa]ll|[Ee]very|[Aa]lways)\b.*\b(?:validat|saniti[sz]|escap|check)[\w ]{1,30} (?:through|via|with|by) `(\w+)(?:\(\))?`/;
/** "The helpers in `src/paths.js`". */
const HELPER_FILE = /\b(?:helpers?|functions?|utilities) (?:in|from|of) `?([\w./-]+\.\w+)/gi;

export function helpersOf(fact: Fact): string[] {
  if (fact.adopted) return [fact.adopted.helper];
  return sentencesOf(fact.text)
    .filter((sentence) => fact.keptIn === "store" || PRESCRIBES.test(sentence))
    .flatMap(helpersIn);
}

/** `cited` is where the fact's citations stand today. */
export function tieToCode(codebase: Codebase, fact: Fact, cited: Citation[]): Tie | undefined {
  if (fact.adopted) return { convention: fact.adopted, coverage: coverageOf(codebase, fact.adopted) };
  // A passage of an instruction file may run over many topics, so each sentence is read with its neighbour alone.
  const sentences = fact.keptIn === "store" ? [fact.text] : sentencesOf(fact.text);
  const tie = sentences
    .map((text, index) => tieSentence(codebase, { ...fact, text }, sentences[index - 1] ?? "", cited))
    .find((found) => found !== undefined);
  return tie && withinStatedScope(codebase, tie, fact);
}

function tieSentence(codebase: Codebase, fact: Fact, before: string, cited: Citation[]): Tie | undefined {
  const prose = `${fact.context}. ${before} ${fact.text}`;
  const named = weaknessesNamedIn(prose);
  // "Paths" alone is no security matter.
  if (!isAboutSecurity(prose) && (named.length === 0 || !GUARDING.test(prose))) return undefined;
  const weaknesses = named.length > 0 ? named : GUARDABLE;
  // Input passes through many functions on its way. One counts as a guard when the prose or its own name says so.
  const isExplicit =
    fact.keptIn === "store" ? named.length > 0 : isAboutSecurity(fact.text) && weaknessesNamedIn(fact.text).length > 0;
  const written = helpersOf(fact).filter(
    (name) =>
      isExplicit || name === DEMANDED.exec(fact.text)?.[1] || (named.length > 0 ? GUARD_NAME : SANITIZER).test(name),
  );
  const guards = [
    ...new Set([...written.flatMap((name) => functionsOf(codebase, name)), ...helpersInFiles(codebase, fact.text)]),
  ];
  return (
    likeliest(weaknesses.map((weakness) => tieByName(codebase, weakness, guards, fact.scope))) ??
    likeliest(weaknesses.map((weakness) => tieByCitation(codebase, weakness, cited, fact))) ??
    likeliest(named.map((weakness) => tieByDemand(codebase, weakness, fact)))
  );
}

/**
 * A helper that stands before the sinks of two weaknesses is about the one that it guards more often. A file's content
 * may be sent on, but that has passed through more than the helper, and counts for less.
 */
export function likeliest(ties: (Tie | undefined)[]): Tie | undefined {
  const weightOf = ({ coverage }: Tie): number =>
    coverage.followed.length +
    coverage.followed.filter(({ inflows }) => inflows.every(({ guards }) => guards.every(isUnderstood))).length;
  const [first, second] = ties.filter((tie) => tie !== undefined).sort((a, b) => weightOf(b) - weightOf(a));
  return first && second && weightOf(first) === weightOf(second) ? undefined : first;
}

export function tieByName(codebase: Codebase, weakness: Weakness, names: string[], scope: string[]): Tie | undefined {
  const ties = names.flatMap((written) => {
    const definitions = definitionsNamed(codebase, lastName(written));
    const name = definitions.length > 0 ? lastName(written) : written;
    const [home] = [...definitions, ...callsNamed(codebase, name)];
    if (!home) return [];
    const convention = { weakness, guards: [name], language: home.source.language, scope };
    return isFollowedAnywhere(codebase, convention) ? convention : [];
  });
  const [first] = ties;
  if (!first) return undefined;
  const convention = { ...first, guards: [...new Set(ties.flatMap(({ guards }) => guards))] };
  return { convention, coverage: coverageOf(codebase, convention) };
}

/** A rule may plainly say what a guard of the repository is for, though no sink follows it. */
function tieByDemand(codebase: Codebase, weakness: Weakness, { text, scope }: Fact): Tie | undefined {
  const [, name = ""] = DEMANDED.exec(text) ?? [];
  const guards = name ? functionsOf(codebase, name).filter((each) => definitionsNamed(codebase, each).length > 0) : [];
  const [home] = guards.flatMap((each) => definitionsNamed(codebase, each));
  if (!home) return undefined;
  const convention = { weakness, guards, language: home.source.language, scope };
  const uses = sinksUnder(codebase, convention)
    .filter(({ source }) => source !== home.source)
    .map((site) => useAt(codebase, site))
    .filter(({ inflows }) => inflows.length > 0);
  const mayFollow = ({ site }: Use): boolean => [name, ...guards].some((each) => site.source.text.includes(each));
  const [exceptions, unclear] = [uses.filter((use) => !mayFollow(use)), uses.filter(mayFollow)];
  return exceptions.length > 0
    ? { convention, coverage: { followed: [], exceptions, unclear, complete: true } }
    : undefined;
}

function tieByCitation(codebase: Codebase, weakness: Weakness, cited: Citation[], fact: Fact): Tie | undefined {
  const language = cited.map(({ file }) => languageOf(file)).find(Boolean);
  if (!language) return undefined;
  const isCited = ({ file, line }: Place): boolean =>
    cited.some(({ file: other, lines }) => other === file && lines !== null && lines[0] <= line && line <= lines[1]);
  const open: Convention = { weakness, guards: [], language, scope: fact.scope };
  const uses = sinksUnder(codebase, open).map((site) => useAt(codebase, site));
  const guardsOf = (some: Use[]): Guard[] => some.flatMap(({ inflows }) => inflows.flatMap(({ guards }) => guards));

  // The guard is cited itself, is called on a cited line, or stands before a cited sink.
  const called = codebase.sources
    .filter(({ file }) => cited.some((citation) => citation.file === file))
    .flatMap((source) => all(source, "calls").filter(({ line }) => isCited({ file: source.file, line })))
    .map(({ name }) => name);
  const guards = [
    guardsOf(uses).filter(isCited),
    guardsOf(uses).filter(({ names }) => names.length > 1 && called.includes(names[0] ?? "")),
    guardsOf(uses.filter(isCited)),
  ].find((found) => found.some(isUnderstood));
  const names = new Set(guards?.filter(isUnderstood).flatMap(({ names: [name] }) => (name ? lastName(name) : [])));
  return tieByName(codebase, weakness, [...names], fact.scope);
}

/** The functions that a name stands for: itself, the methods of a class, or what is called on a package. */
function functionsOf(codebase: Codebase, name: string): string[] {
  const members = codebase.sources
    .filter(({ text }) => text.includes(name))
    .flatMap((source) => [
      ...all(source, "routines").flatMap((routine) =>
        classOf(routine) === name && !INTERNAL.test(routine.name ?? "") ? (routine.name ?? []) : [],
      ),
      ...all(source, "calls").flatMap(({ callee, receiver }) => (receiver?.text() === name ? callee : [])),
    ]);
  return [name, ...members.filter((member) => !isOperation(member))];
}

function classOf({ node }: Routine): string | undefined {
  const owner = node.ancestors().find((outer) => /^class(_definition|_declaration)?$/.test(kindOf(outer)));
  return owner && fieldOf(owner, "name")?.text();
}

function helpersInFiles(codebase: Codebase, text: string): string[] {
  return Array.from(text.matchAll(HELPER_FILE), ([, path]) => path)
    .flatMap((path) => codebase.sources.filter(({ file }) => `/${file}`.endsWith(`/${path}`)))
    .flatMap((source) => all(source, "routines").flatMap(({ name }) => (name && GUARD_NAME.test(name) ? name : [])));
}

/** The globs of the folders and files that follow "in" or "under". */
export function statedScopeOf(text: string): string[] {
  return Array.from(text.matchAll(SCOPE), ([, list = ""]) => list.match(/[\w.*-]*[/.][\w.*/-]*/g) ?? [])
    .flat()
    .map((path) => path.replace(/\.$/, "").replace(/\/$|(?<=\/[\w-]+)$/, "/**") || ".");
}

/** "In `src/api/`" narrows a fact, unless it only says where the helper lives. */
function withinStatedScope(codebase: Codebase, tie: Tie, { text }: Fact): Tie {
  const homes = tie.convention.guards.flatMap((name) => definitionsNamed(codebase, name));
  const scope = statedScopeOf(text).filter((glob) => {
    const covers = picomatch(glob, { dot: true });
    const isHome = !glob.includes("*.") && homes.some(({ source }) => covers(source.file));
    return !isHome && tie.coverage.followed.some(({ file }) => covers(file));
  });
  if (scope.length === 0) return tie;
  const convention = { ...tie.convention, scope };
  return { convention, coverage: coverageOf(codebase, convention) };
}
