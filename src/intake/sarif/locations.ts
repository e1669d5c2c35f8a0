import { normalize } from "node:path/posix";
import { unescape } from "node:querystring";
import { ABSOLUTE_PATH } from "../scan.ts";
import type { ArtifactLocation, Location, Run } from "./schema.ts";

/** `%SRCROOT%` may stand on another base, but no real log nests them deeper than this. */
const MAX_BASES = 8;
/** Nearly every URI of a scan, and one that needs no work. */
const PLAIN_PATH = /^(\w[\w.-]*\/)*\w[\w.-]*$/;

/** A URI or a native path as a decoded path with forward slashes: `src/a b.js`, `/home/x/a.js` or `C:/x/a.js`. */
export function pathOfUri(uri: string): string {
  if (PLAIN_PATH.test(uri)) return uri;
  const path = unescape(uri.replace(/^file:(\/\/(localhost(?=\/))?)?/i, "")).replaceAll("\\", "/");
  return path === "" ? "" : normalize(path).replace(/^\/(?=[a-z]:\/)/i, "");
}

export function artifactOf(run: Run, location: Location | null | undefined): ArtifactLocation | undefined {
  const artifact = location?.physicalLocation?.artifactLocation ?? undefined;
  return artifact?.uri ? artifact : (run.artifacts?.[artifact?.index ?? -1]?.location ?? undefined);
}

/** The path, behind whichever of its bases the log defines. */
export function pathOfArtifact(run: Run, artifact: ArtifactLocation | null | undefined): string {
  let path = pathOfUri(artifact?.uri ?? "");
  let base = run.originalUriBaseIds?.[artifact?.uriBaseId ?? ""];
  for (let depth = 0; depth < MAX_BASES && base?.uri && path !== "" && !ABSOLUTE_PATH.test(path); depth++) {
    path = normalize(`${pathOfUri(base.uri)}/${path}`);
    base = run.originalUriBaseIds?.[base.uriBaseId ?? ""];
  }
  return path;
}

export function pathOfLocation(run: Run, location: Location | null | undefined): string {
  return pathOfArtifact(run, artifactOf(run, location));
}

/** Some scanners write 0 or -1 for a finding about a whole file. */
export function lineOfLocation(location: Location | null | undefined): number | null {
  const line = location?.physicalLocation?.region?.startLine;
  return line && Number.isSafeInteger(line) && line > 0 ? line : null;
}
