import { posix } from "node:path";
import type { Repository } from "../git/repository.ts";
import type { Alert, Place } from "../model/alert.ts";
import { InputError } from "../model/errors.ts";
import type { FileChange, Snapshot } from "../model/fix.ts";
import { counted, someOf } from "../model/wording.ts";
import { carryOver } from "./carry-over.ts";
import { AlertPlacer } from "./place-alert.ts";
import { readScan } from "./read-scan.ts";
import { BY_HAND, type Scan, type ScanResult } from "./scan.ts";
import { touchedBy } from "./touched-alerts.ts";

export interface AlertRequest {
  base: Snapshot;
  /** With it, a scan that names another commit of the repository is carried over to base. */
  repository?: Repository | undefined;
  /** Null when there is no fix to go by, as when the patch does not apply: then every open alert is taken. */
  changes: FileChange[] | null;
  /** The path of a scan, or a scan that is already read. */
  scan?: string | Scan | undefined;
  /** Each `FILE:LINE`, a GitHub alert number or an alert's address on GitHub. */
  names?: string[] | undefined;
  /** The weakness of the named places that are in no scan. */
  cwe?: number[] | undefined;
}

export interface Selection {
  /** Never empty, and in the order of the names or of the scan. */
  alerts: Alert[];
  /** For `compareScans`. */
  scan: Scan | null;
  /** How many open alerts of the scan are not tried. */
  untried: number;
}

/** A lone or named alert is always tried. From a whole scan, those are tried that the diff bears on. */
export async function selectAlerts(request: AlertRequest): Promise<Selection> {
  const { base, names = [], cwe = [] } = request;
  const given = typeof request.scan === "string" ? readScan(request.scan) : (request.scan ?? null);
  const scan = given && request.repository ? await carryOver(given, request.repository, base.revision) : given;
  if (!scan && names.length === 0)
    throw new InputError(
      "No alert was given. Pass a scan as --alerts FILE, or name one with --alert FILE:LINE --cwe N.",
    );
  if (cwe.length > 0 && names.length === 0)
    throw new InputError("--cwe describes the alert that --alert names. Add --alert FILE:LINE, or leave --cwe out.");

  const files = await base.files();
  const results = scan?.results ?? [];
  const placer = new AlertPlacer({ results, coverage: scan?.coverage ?? [] }, base, files);
  const open = results.filter(({ state }) => state === "open");

  const named = async (name: string): Promise<Alert[]> => {
    const found = resultsNamed(name, results, placer, cwe);
    if (found.length > 0) return placeAll(found, placer);
    const result = resultByHand(name, scan, cwe);
    return placeAll([result], new AlertPlacer({ results: [result], coverage: [] }, base, files));
  };
  let alerts: Alert[];
  if (names.length > 0) alerts = (await Promise.all(names.map(named))).flat();
  else if (results.length === 1) alerts = await placeAll(results, placer);
  else if (open.length === 1) alerts = await placeAll(open, placer);
  else alerts = await chooseFrom(open, placer, request, files);

  // Alerts given by hand on lines that read alike are placed one by one, so their ranks are set here.
  const distinct = [...new Map(alerts.map((alert) => [`${alert.id} ${alert.line}`, alert])).values()];
  const taken = new Set<string>();
  for (const alert of distinct) {
    if (taken.has(alert.id)) alert.id += `-${taken.size}`;
    taken.add(alert.id);
  }
  return {
    alerts: distinct,
    scan,
    untried: Math.max(0, open.length - distinct.filter(({ tool }) => tool !== BY_HAND).length),
  };
}

async function placeAll(results: ScanResult[], placer: AlertPlacer): Promise<Alert[]> {
  const placed = await Promise.all(results.map((result) => placer.place(result)));
  return placed.map((outcome) => {
    if ("problem" in outcome) throw new InputError(outcome.problem);
    return outcome.alert;
  });
}

async function chooseFrom(
  open: ScanResult[],
  placer: AlertPlacer,
  { base, changes }: AlertRequest,
  files: string[],
): Promise<Alert[]> {
  const [first] = open;
  if (!first)
    throw new InputError(
      "The scan has no open alert. Give a scan of the base revision, not of the fix, or name an alert with --alert.",
    );
  const inside = open.filter(({ path }) => placer.fileFor(path) !== undefined);
  if (inside.length === 0) return placeAll([first], placer);

  const placesOf = ({ path, line, flow }: ScanResult): Place[] => placer.placesOf([...flow, { path, line: line ?? 1 }]);
  const security = inside.filter((result) => result.security);
  const candidates = security.length > 0 ? security : inside;
  const touched = changes ? await touchedBy({ base, changes, files }, candidates, placesOf) : candidates;
  if (touched.length > 0) return placeAll(touched, placer);
  throw new InputError(
    `The fix touches none of the ${counted(candidates.length, "alert")} in the scan, nor a file that they import. Name one with --alert FILE:LINE.`,
  );
}

function placeIn(name: string): { path: string; line: number } | undefined {
  const [, path, line] = /^(.+?):([1-9]\d{0,8})(?::\d+)?$/.exec(name) ?? [];
  return path === undefined ? undefined : { path: posix.normalize(path.replaceAll("\\", "/")), line: Number(line) };
}

function resultsNamed(name: string, results: ScanResult[], placer: AlertPlacer, cwe: number[]): ScanResult[] {
  const number = /^(?:#|https?:\/\/\S+\/code-scanning\/)?(\d+)\/?$/.exec(name)?.[1];
  if (number !== undefined) {
    const found = results.filter((result) => result.number === Number(number));
    if (found.length > 0) return found;
    throw new InputError(
      `No alert has the number ${number}. Pass GitHub's alerts as --alerts FILE, or name a place with --alert FILE:LINE.`,
    );
  }
  const place = placeIn(name);
  const file = place && (placer.fileFor(place.path) ?? place.path);
  const here = results.filter(
    ({ path, line }) => (line ?? 1) === place?.line && (placer.fileFor(path) ?? path) === file,
  );
  return cwe.length > 0 ? here.filter((result) => result.cwe.some((number) => cwe.includes(number))) : here;
}

function resultByHand(name: string, scan: Scan | null, cwe: number[]): ScanResult {
  const place = placeIn(name);
  if (!place)
    throw new InputError(
      `--alert ${JSON.stringify(name)} names no alert. Write FILE:LINE, as in src/files.js:14, or a GitHub alert number.`,
    );
  if (cwe.length === 0) {
    const lines = (scan?.results ?? [])
      .filter(({ path }) => `/${path}`.endsWith(`/${place.path}`))
      .map(({ line }) => String(line));
    const cause = scan
      ? `The scan has no alert at ${name}${lines.length > 0 ? ` (that file has them on line ${someOf(lines, 8)})` : ""}`
      : `The weakness at ${name} is not known`;
    throw new InputError(`${cause}. Add its CWE, as in --cwe 22.`);
  }
  const sorted = [...new Set(cwe)].toSorted((a, b) => a - b);
  const facts = {
    tool: BY_HAND,
    rule: `CWE-${sorted[0]}`,
    cwe: sorted,
    message: "",
    origin: "unknown",
    number: null,
    state: "open",
  } as const;
  return {
    ...facts,
    ...place,
    file: place.path,
    security: true,
    minor: false,
    revision: null,
    columns: "",
    snippet: "",
    lineHash: "",
    flow: [],
  };
}
