import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const folder = process.cwd();
const projectRequire = createRequire(resolve(folder, "package.json"));
const loaded = new Map<string, Promise<unknown>>();
let compiler: Promise<void> | undefined;

/** A module's exports, as `require` or `import` would give them to a user. */
export function load(module: string): Promise<unknown> {
  if (!loaded.has(module)) loaded.set(module, importFile(module === "." ? publicEntry() : resolve(folder, module)));
  return loaded.get(module) as Promise<unknown>;
}

function publicEntry(): string {
  const { name, exports, module } = JSON.parse(readFileSync(resolve(folder, "package.json"), "utf8"));
  try {
    return projectRequire.resolve(exports && name ? name : `${folder}/`);
  } catch (error) {
    // Only for `import`, or not built.
    const imported = /"([^"]+\.[cm]?js)"/.exec(JSON.stringify(exports?.["."] ?? exports ?? ""))?.[1];
    const sources = [imported, module, "src/index.ts", "index.ts", "src/index.js"].filter(Boolean) as string[];
    const found = sources.map((file) => resolve(folder, file)).find(existsSync);
    if (!found) throw error;
    return found;
  }
}

async function importFile(file: string): Promise<unknown> {
  if (/\.([cm]?ts|[jt]sx)$/.test(file)) await (compiler ??= registerCompiler());
  const namespace = await import(pathToFileURL(file).href).catch(async (error: unknown) => {
    // Source that is meant for a bundler leaves out its extensions.
    if (compiler) throw error;
    await (compiler = registerCompiler());
    return import(`${pathToFileURL(file).href}?compiled`);
  });
  return projectRequire.cache[file]?.exports ?? namespace;
}

async function registerCompiler(): Promise<void> {
  await import(pathToFileURL(process.env.FIXTRIAL_COMPILER ?? "").href);
}
