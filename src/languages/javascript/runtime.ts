import { createRequire } from "node:module";
import { packagePath } from "../../process/installation.ts";
import { instrumentJavaScript } from "./instrument.ts";
import { unit } from "./unit.ts";
import type { Runtime } from "../runtime.ts";

const own = createRequire(import.meta.url);

/** The installed packages that the caller loads: a compiler, a host for lone handlers, and a DOM. */
function packageFolders(): string[] {
  return [
    ...new Set(["esbuild", "express", "jsdom"].map((name) => own.resolve(name).replace(/(?<=\/node_modules)\/.*/, ""))),
  ];
}

export const node: Runtime = {
  evidence: ["instrumented line", "Node sensor"],
  instrument: instrumentJavaScript,
  reportsBranches: true,
  readable: packageFolders,
  sensorEnvironment: ({ NODE_OPTIONS = "" }) => ({
    NODE_OPTIONS: `${NODE_OPTIONS} --require ${JSON.stringify(packagePath("dist/sensors/node/preload.cjs"))}`.trim(),
  }),
  callerCommands: () => [
    {
      argv: [process.execPath, packagePath("dist/sensors/node/caller.cjs")],
      env: { FIXTRIAL_PACKAGE: packagePath("package.json") },
    },
  ],
  unit,
};
