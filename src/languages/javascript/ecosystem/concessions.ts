// What an install gives up, one thing at a time, when base does not install as it is written.
import type { Step } from "../../../model/checks.ts";
import { parsed } from "../../../ecosystems/files.ts";
import { leftOutNote } from "../../../ecosystems/left-out.ts";
import type { InstallCommand, Manager } from "./managers.ts";
import { requiredBy } from "./packages.ts";
import { lockedPackages, type Wanted } from "./wanted.ts";

export interface Terms {
  /** How closely the lockfile is followed. */
  lockfile: "frozen" | "loose" | "ignored";
  /** No version is taken that came out after this day. */
  before?: string | undefined;
  ignoresPeers?: boolean;
  ignoresPlatform?: boolean;
  /** Locked packages come from the user's registry, not from the lockfile's. Their hashes still have to match. */
  byHash?: boolean;
  /** Dependencies that cannot be had. */
  without: string[];
}

const NO_VERSION =
  /ETARGET|ENOVERSIONS|No matching version|Couldn't find any versions|No candidates found|No version matching/;
/** The registry has answered. One that is down is no reason to go on without a package. */
const REFUSED = /\bE?40[134]\b|FETCH_40[134]|Not [Ff]ound/;
const MAX_LEFT_OUT = 8;

/** What the project's authors give up themselves. Their lockfile may install only on the same terms. */
export function authorsTerms(commands: InstallCommand[]): Partial<Terms> {
  const options = commands.flatMap(({ program, options: given }) => (program === "npm" ? given : []));
  return {
    ...(options.includes("--legacy-peer-deps") && { ignoresPeers: true }),
    ...(options.includes("--force") && { ignoresPlatform: true }),
  };
}

/** The next terms to try after a failure, if there are any. */
export function eased(
  terms: Terms,
  { status, detail }: Step,
  manager: Manager,
  wanted: Wanted,
  sources: Set<string>,
): Terms | undefined {
  // The usage that npm prints pushes its error code out of the output that is kept.
  const isOutOfStep = /EUSAGE|npm help ci/.test(detail);
  if (manager.program === "npm") {
    if (!terms.ignoresPeers && (isOutOfStep || /ERESOLVE|legacy-peer-deps/.test(detail)))
      return { ...terms, ignoresPeers: true };
    if (!terms.ignoresPlatform && /EBADPLATFORM|EBADENGINE/.test(detail)) return { ...terms, ignoresPlatform: true };
    const isMirrorGone = /request to http|\bE[45]\d\d\b/.test(detail) && sources.size > 0 && wanted.lockfile !== "";
    if (!terms.byHash && isMirrorGone) return { ...terms, byHash: true };
  }
  if (terms.before && NO_VERSION.test(detail)) return { ...terms, before: undefined };
  const missing = terms.without.length < MAX_LEFT_OUT ? dependenciesAtFault(detail, wanted, terms.without) : [];
  const lockfile = terms.lockfile === "frozen" ? "loose" : terms.lockfile;
  if (missing.length > 0) return { ...terms, lockfile, without: [...terms.without, ...missing] };
  if ((status !== "failed" && !isOutOfStep) || terms.lockfile === "ignored") return undefined;
  if (terms.lockfile === "frozen") return { ...terms, lockfile };
  // Without a lockfile that names a private registry, its packages' names would be looked up in the public one.
  return wanted.lockfile && sources.size === 0 ? { ...terms, lockfile: "ignored" } : undefined;
}

/** The dependency that the output blames, and those that by the lockfile need what it blames. */
function dependenciesAtFault(output: string, wanted: Wanted, leftOut: string[]): string[] {
  const errors = output.replace(/^.*\bwarn(ing)?\b.*$/gim, "").replace(/%2f/gi, "/");
  const isRefused = REFUSED.test(errors) || NO_VERSION.test(errors);
  const isNamed = (name: string): boolean =>
    isRefused && new RegExp(String.raw`(?<![\w.@-])${name.replace(/[^\w@/-]/g, ".")}(@|/-/|: Not| - |")`).test(errors);
  const direct = wanted.members
    .flatMap(({ manifest }) => Object.entries(requiredBy(manifest)))
    .filter(([name]) => !leftOut.includes(name));
  const blamed = direct.find(([name, range]) => {
    const address = /^(?:[\w+]+:\/*)?(?:git@)?([^#]*\/[^#]*)/.exec(range.replace(/^npm:.*/, ""))?.[1];
    return address ? errors.includes(address.replace(/^\.+\/|\.git$/g, "")) : isNamed(name);
  });
  const locked = [...(lockedPackages(wanted) ?? [])].map(([path, { dependencies = {} }]) => ({
    name: path.replace(/.*node_modules\//, ""),
    needs: Object.keys(dependencies),
  }));
  const lost = new Set(
    blamed
      ? [blamed[0]]
      : locked
          .map(({ name }) => name)
          .filter(isNamed)
          .slice(0, 1),
  );
  // The loop also visits the names that it adds.
  for (const name of lost) for (const each of locked) if (each.needs.includes(name)) lost.add(each.name);
  return [...lost].filter((name) => direct.some(([each]) => each === name));
}

export function optionsFor({ program, frozen, loose }: Manager, terms: Terms): string[] {
  const own = [
    ...(terms.ignoresPeers ? ["--legacy-peer-deps"] : []),
    ...(terms.ignoresPlatform ? ["--force"] : []),
    ...(terms.before ? [`--before=${terms.before}`] : []),
  ];
  return [...(terms.lockfile === "frozen" ? frozen : loose), ...(program === "npm" ? own : [])];
}

export function notesOn(terms: Terms, { lockfile }: Manager): string[] {
  return [
    ...terms.without.map((name) => leftOutNote(name, "correct it in package.json or set up its registry")),
    ...(terms.lockfile === "ignored" ? [`${lockfile} does not install on base, so newer versions were used.`] : []),
  ];
}

interface Locked {
  optionalDependencies?: Record<string, string>;
}

/** npm locks only those of a package's native parts that its author's machine had. This adds the ones for this machine. */
export function withNativeParts(lockfile: string): string {
  const packages = parsed<{ packages?: Record<string, Locked | null> }>(lockfile)?.packages ?? {};
  const isForHere = new RegExp(`^(@[\\w.-]+/)?[\\w.-]*${process.platform}-${process.arch}(-gnu|-glibc)?$`);
  const missing = Object.entries(packages).flatMap(([path, entry]) =>
    Object.entries(entry?.optionalDependencies ?? {})
      .filter(
        ([name, version]) => path.includes("node_modules/") && isForHere.test(name) && /^\d[\w.-]*$/.test(version),
      )
      .filter(([name]) => !Object.keys(packages).some((other) => other.endsWith(`node_modules/${name}`)))
      .map(([name, version]) => [`${path}/node_modules/${name}`, { version, optional: true }]),
  );
  if (missing.length === 0) return lockfile;
  return JSON.stringify({ ...JSON.parse(lockfile), packages: { ...packages, ...Object.fromEntries(missing) } });
}

export function withoutAddresses(lockfile: string): string {
  const isFromRegistry = (address: unknown): boolean => /^https?:.*\/(-|download)\//.test(String(address));
  const tree = parsed(lockfile, (text) =>
    JSON.parse(text, (_, entry) =>
      entry?.integrity && isFromRegistry(entry.resolved) ? { ...entry, resolved: undefined } : entry,
    ),
  );
  return tree ? JSON.stringify(tree) : lockfile;
}
