import { posix } from "node:path";
import type { Coverage } from "../../review/conventions/coverage.ts";

/**
 * Globs that cover every place which follows a convention: for each, the widest folder that has no other kind of place,
 * or else its file.
 */
export function scopeOf({ followed, exceptions, unclear }: Coverage): string[] {
  const others = [...exceptions, ...unclear].map(({ file }) => file);
  const globs = followed.map(({ file }) => {
    const parts = file.split("/");
    const folders = parts.map((_, depth) =>
      parts
        .slice(0, depth)
        .map((name) => `${name}/`)
        .join(""),
    );
    const clean = folders.find((folder) => !others.some((other) => other.startsWith(folder)));
    return clean === undefined ? literal(file) : `${literal(clean)}**/*${posix.extname(file)}`;
  });
  return [...new Set(globs)].sort();
}

/** A one-character class means the same to every reader of globs, unlike a backslash. */
function literal(path: string): string {
  return path.replace(/[*?[{}()]/g, "[$&]");
}
