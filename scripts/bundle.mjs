// Bundles the command, the library and the sensors. One file loads several times faster than hundreds.
// A package that is bundled belongs in devDependencies, unless the published types name it.
import { chmodSync, cpSync, existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { licenceNotices } from "./licence-notices.mjs";

const common = { bundle: true, platform: "node", target: "node20", logLevel: "warning", metafile: true };

const forSandbox = { outdir: "dist/sensors", outExtension: { ".js": ".cjs" }, format: "cjs" };

for (const entry of existsSync("dist") ? readdirSync("dist") : []) {
  if (entry !== "types") rmSync(`dist/${entry}`, { recursive: true });
}

// Every command loads zod, and half of it is its messages in other languages.
const englishOnly = {
  name: "english-only",
  setup(bundler) {
    bundler.onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    }));
  },
};

const results = await Promise.all([
  build({
    ...common,
    entryPoints: { cli: "src/cli/main.ts", index: "src/index.ts" },
    outdir: "dist",
    format: "esm",
    splitting: true,
    // Less text to compile at each start. Names stay, for stack traces.
    minifyWhitespace: true,
    lineLimit: 200,
    plugins: [englishOnly],
    mainFields: ["module", "main"],
    // Its Node build is CommonJS, whose named exports a bundled `import()` loses.
    alias: { yaml: "./node_modules/yaml/browser/index.js" },
    // Native code cannot be bundled.
    external: ["@ast-grep/*", "libsql", "pg-native"],
    // Bundled CommonJS packages still call `require` for Node's own modules.
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
    },
  }),
  build({
    ...common,
    entryPoints: {
      agent: "sensors/agent/main.ts",
      ssh: "sensors/agent/ssh.ts",
      "node/preload": "sensors/node/preload.ts",
      "node/caller": "sensors/node/caller/main.ts",
      "workflow/runner": "sensors/workflow/main.ts",
      "workflow/github-script": "sensors/workflow/github-script.ts",
    },
    // The SSH library works without its native parts.
    external: ["cpu-features", "*.node"],
    ...forSandbox,
  }),
  build({
    ...common,
    // These run on the project's own Node.
    target: "node12",
    entryPoints: {
      "checks/install-scripts": "sensors/checks/install-scripts.ts",
      "checks/mocha-reporter": "sensors/checks/mocha-reporter.cts",
      "checks/node-test-reporter": "sensors/checks/node-test-reporter.cts",
      "checks/transpile": "sensors/checks/transpile.ts",
    },
    ...forSandbox,
  }),
]);

for (const folder of ["checks", "python", "go", "java"]) {
  cpSync(`sensors/${folder}`, `dist/sensors/${folder}`, {
    recursive: true,
    filter: (path) => !/(__pycache__|\.c?ts)$/.test(path),
  });
}
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", `${licenceNotices(results)}\n`);
chmodSync("dist/cli.js", 0o755);
