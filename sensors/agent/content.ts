import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { lstatSync, readFileSync, readlinkSync } from "node:fs";
import type { SensorEvent } from "../../src/model/trace.ts";

const MAX_FILE_BYTES = 1 << 20;

/** What tells one content from another where it is no text, and decoding would lose the difference. */
export function describeBytes(content: Buffer): string | undefined {
  if (isUtf8(content)) return undefined;
  return `${content.length} bytes with the digest ${createHash("sha256").update(content).digest("hex").slice(0, 12)}`;
}

/** The report of a write, with what the file holds now that the action is over. */
export function withContent(event: SensorEvent): SensorEvent {
  if (event.type !== "file" || !event.writes) return event;
  try {
    const stats = lstatSync(event.path);
    if (stats.isSymbolicLink()) return { ...event, content: `a link to ${readlinkSync(event.path)}` };
    if (!stats.isFile()) return event;
    const content = stats.size > MAX_FILE_BYTES ? Buffer.alloc(0) : readFileSync(event.path);
    return { ...event, content: describeBytes(content) ?? content.toString(), isExecutable: (stats.mode & 0o100) > 0 };
  } catch {
    // It was only there meanwhile, or its name is one that no file can have.
    return event;
  }
}
