import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const resolver = createRequire(import.meta.url);

/** A path inside the installed package, the same from the source and from the bundle. */
export function packagePath(...parts: string[]): string {
  return join(dirname(resolver.resolve("fixtrial/package.json")), ...parts);
}

export function packageVersion(): string {
  return (resolver("fixtrial/package.json") as { version: string }).version;
}
