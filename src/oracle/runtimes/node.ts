import { createRequire } from "node:module";
import { packagePath } from "../../process/installation.ts";
import { functionsOf } from "../survey/functions.ts";
import { instrumentJavaScript } from "./instrument-javascript.ts";
import type { Runtime } from "./runtime.ts";

const own = createRequire(import.meta.url);

/** The folders of the compiler that lets the caller load TypeScript, and of what it needs. */
function compilerFolders(): string[] {
  const tsx = own.resolve("tsx/package.json");
  const esbuild = createRequire(tsx).resolve("esbuild/package.json");
  const binary = createRequire(esbuild).resolve(`@esbuild/${process.platform}-${process.arch}/package.json`);
  return [tsx, esbuild, binary].map((manifest) => manifest.slice(0, -"/package.json".length));
}

export const node: Runtime = {
  evidence: ["instrumented line", "Node sensor"],
  instrument: instrumentJavaScript,
  readable: compilerFolders,
  sensorEnvironment: ({ NODE_OPTIONS = "" }) => ({
    NODE_OPTIONS: `${NODE_OPTIONS} --require ${JSON.stringify(packagePath("dist/sensors/node/preload.cjs"))}`.trim(),
  }),
  callerCommands: () => [
    {
      argv: [process.execPath, packagePath("dist/sensors/node/caller.cjs")],
      env: { FIXTRIAL_COMPILER: own.resolve("tsx") },
    },
  ],
  exposeFunction(file, text, name) {
    const found = functionsOf(file, text).find((candidate) => candidate.name === name && candidate.declaration);
    if (!found?.declaration) return undefined;
    // A getter, because the function may be a constant that is not set yet.
    const register = `;Object.defineProperty(process.__fixtrialUnexported ??= {}, "${name}", { configurable: true, get: () => ${name} });`;
    return text.slice(0, found.declaration.start) + register + text.slice(found.declaration.start);
  },
};
