// Where a convention is true: each sink that takes outside input either goes through its guard or is an exception.
import picomatch from "picomatch";
import type { Place } from "../../model/alert.ts";
import type { Language } from "../../model/language.ts";
import { all, routinesAround } from "../../syntax/outline.ts";
import type { Source } from "../../syntax/source.ts";
import type { Weakness } from "../../weaknesses/weakness.ts";
import { type Codebase, NOT_SHIPPED } from "../flow/codebase.ts";
import { exposureAt, goesThrough, stepKey } from "../flow/exposures.ts";
import type { Guard } from "../flow/guards.ts";
import { type SinkSite, sinksIn } from "../flow/sinks.ts";
import type { Inflow } from "../flow/inflow.ts";
import { CHECKS, CONVERSION, REWRITES, SANITIZER } from "../flow/vocabulary.ts";
import { isCheckedAside } from "./checked-aside.ts";
import { callsNamed } from "./helpers.ts";

export interface Convention {
  weakness: Weakness;
  /** The input must go through one of these functions. With none, it must not arrive at all. */
  guards: string[];
  language: Language | undefined;
  /** Globs. Empty for the whole repository. */
  scope: string[];
}

/** A sink, with the inputs that decide how it stands to the convention. */
export interface Use extends Place {
  site: SinkSite;
  inflows: Inflow[];
}

export interface Coverage {
  followed: Use[];
  exceptions: Use[];
  /** The input may never arrive, may not be from outside, or may have been checked on another way. */
  unclear: Use[];
  /** False when files or sinks were left unread. */
  complete: boolean;
}

/** Keeps an audit of a large repository within a minute or so. */
export const MOST_SINKS = 1500;
/** No convention binds a generator. */
const WRITTEN_BY_A_TOOL = /(^|\/)_*generated_*\//;
const KNOWN_GUARD = /^(basename|Base|name|getName|getFileName|encodeURI(Component)?)$/;

export function coverageOf(codebase: Codebase, convention: Convention, mostSinks = MOST_SINKS): Coverage {
  const sites = sinksUnder(codebase, convention, mostSinks + 1);
  const uses = sites.slice(0, mostSinks).map((site) => useAt(codebase, site));
  const found = {
    followed: new Map<string, Use>(),
    exceptions: new Map<string, Use>(),
    unclear: new Map<string, Use>(),
  };
  const hasRequest = (inflows: Inflow[]): boolean => inflows.some(({ from }) => from === "request");
  const guarded = new Map(uses.map((use) => [use, inflowsThrough(codebase, use, convention.guards)]));
  // Without a request anywhere, the project is a library, and its callers are the outside.
  const isLibrary = !uses.some(({ inflows }) => hasRequest(inflows));
  const guardsParameters = !hasRequest([...guarded.values()].flat());
  const relays = convention.guards
    .flatMap((name) => callsNamed(codebase, name))
    .flatMap(({ source, at }) => routinesAround(source, at)[0]?.name ?? []);

  for (const [use, through] of guarded) {
    const { site } = use;
    const around = use.inflows.filter(
      (inflow) =>
        !through.includes(inflow) &&
        !inflow.guards.some(leavesNoRoom) &&
        (inflow.from === "request" || (guardsParameters && site.isComposed && !isInside(site, convention.guards))),
    );
    const certain = around.filter(
      (inflow) =>
        (isLibrary || inflow.from === "request") &&
        inflow.guards.every(isUnderstood) &&
        // An earlier call may have shown the input to the guard, and refused on its word.
        !relays.some((name) => isCheckedAside(codebase, site, inflow, name)),
    );
    const note = (kind: keyof typeof found, inflows: Inflow[]): unknown =>
      found[kind].set(stepKey(site, inflows), { ...use, inflows });
    if (certain.length > 0) note("exceptions", certain);
    else if (around.length > 0) note("unclear", around);
    else if (through.length > 0) note("followed", through);
  }
  return {
    followed: inOrder(found.followed),
    exceptions: inOrder(found.exceptions),
    unclear: inOrder(found.unclear),
    complete: codebase.complete && sites.length <= mostSinks,
  };
}

/** Quick, since it looks only near the guard: in the files that name it, and those that they import. */
export function isFollowedAnywhere(codebase: Codebase, convention: Convention): boolean {
  const users = codebase.sources.filter((source) => namesGuard(source, convention));
  const isNear = (source: Source): boolean => users.some((user) => user === source || codebase.imports(user, source));
  return sinksUnder({ sources: codebase.sources.filter(isNear) }, convention, MOST_SINKS).some(
    (site) => inflowsThrough(codebase, useAt(codebase, site), convention.guards).length > 0,
  );
}

/** Those in files that name the guard come first. */
export function sinksUnder(
  { sources }: Pick<Codebase, "sources">,
  convention: Convention,
  enough = MOST_SINKS,
): SinkSite[] {
  const { weakness, language, scope } = convention;
  const isInScope = scope.length > 0 ? picomatch(scope, { dot: true }) : () => true;
  const sites: SinkSite[] = [];
  for (const source of new Set([...sources.filter((each) => namesGuard(each, convention)), ...sources])) {
    if (sites.length >= enough) break;
    if (WRITTEN_BY_A_TOOL.test(source.file)) continue;
    const isShipped = !NOT_SHIPPED.test(source.file) || namesGuard(source, convention);
    if (isShipped && (!language || source.language === language) && isInScope(source.file))
      sites.push(...sinksIn(source, weakness));
  }
  return sites;
}

function namesGuard({ text }: Source, { guards }: Convention): boolean {
  return guards.some((name) => text.includes(name));
}

function inflowsThrough(codebase: Codebase, { site, inflows }: Use, guards: string[]): Inflow[] {
  return inflows.filter((inflow) =>
    guards.some((name) => goesThrough(inflow, name) || isCheckedAside(codebase, site, inflow, name)),
  );
}

export function useAt(codebase: Codebase, site: SinkSite): Use {
  const { file, line, inflows } = exposureAt(codebase, site);
  return { file, line, site, inflows };
}

export function placeOf({ file, line }: Place): Place {
  return { file, line };
}

/** Whether the sink's own function calls the guard, or is the guard. A direct call of that function then cannot skip it. */
export function isGuardedInPlace({ site }: Use, guards: string[]): boolean {
  const routine = routinesAround(site.source, site).at(-1);
  const isOwn = all(site.source, "calls").some(
    ({ callee, start }) =>
      guards.some((name) => `.${callee}`.endsWith(`.${name}`)) && routine && routine.start <= start && start < site.end,
  );
  return isOwn || isInside(site, guards);
}

function isInside(site: SinkSite, helpers: string[]): boolean {
  return routinesAround(site.source, site).some(({ name = "" }) => helpers.includes(name));
}

/** A request's value, with nothing on its way that might make it safe. */
export function isUnguarded({ from, guards }: Inflow): boolean {
  return from === "request" && guards.length === 0;
}

function leavesNoRoom({ kind, names }: Guard): boolean {
  return kind === "call" && names.some((name) => CONVERSION.test(name) || name === "its declared type");
}

/** False for a function that is neither in the repository nor known by its name. */
export function isUnderstood({ kind, names }: Guard): boolean {
  const name = names.at(-1)?.split(".").at(-1) ?? "";
  return kind === "check" || [KNOWN_GUARD, SANITIZER, REWRITES, CHECKS].some((words) => words.test(name));
}

function inOrder(uses: Map<string, Use>): Use[] {
  const byLine = new Map([...uses.values()].map((use) => [`${use.file}:${use.line}`, use]));
  return [...byLine.values()].sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
}
