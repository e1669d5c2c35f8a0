import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { type ArchiveEntry, asSpecial, isRecord, type Value } from "../../model/action.ts";

function contentOf(name: string): string {
  return name.endsWith(".json") ? "{}\n" : "Text of an archived file\n";
}

/** Replaces each described archive in a value by its bytes. */
export async function packArchives(value: Value): Promise<Value> {
  const special = asSpecial(value);
  if (special?.$fixtrial === "archive") {
    const bytes = special.format === "zip" ? await zip(special.entries) : await tar(special.entries);
    return { $fixtrial: "bytes", base64: (special.format === "tgz" ? gzipSync(bytes) : bytes).toString("base64") };
  }
  if (Array.isArray(value)) return Promise.all(value.map(packArchives));
  if (!isRecord(value)) return value;
  const fields = Object.entries(value).map(async ([key, item]) => [key, await packArchives(item)]);
  return Object.fromEntries(await Promise.all(fields));
}

async function tar(entries: ArchiveEntry[]): Promise<Buffer> {
  const pack = (await import("tar-stream")).default.pack();
  for (const { type, name, target, isExecutable } of entries) {
    pack.entry(
      { type, name, linkname: target, mtime: new Date(0), ...(isExecutable && { mode: 0o755 }) },
      type === "file" ? contentOf(name) : "",
    );
  }
  pack.finalize();
  return buffer(pack);
}

async function zip(entries: ArchiveEntry[]): Promise<Buffer> {
  const { zipSync } = await import("fflate");
  // A zip file says what an entry is through the Unix mode in the upper half of its attributes.
  const modes = { file: 0o100644, link: 0o100644, directory: 0o40755, symlink: 0o120777 };
  const files = entries.map(({ type, name, target }) => [
    type === "directory" ? `${name}/` : name,
    [
      Buffer.from(type === "directory" ? "" : (target ?? contentOf(name))),
      { os: 3, attrs: modes[type] << 16, mtime: "2001-01-01" },
    ],
  ]);
  return Buffer.from(zipSync(Object.fromEntries(files)));
}
