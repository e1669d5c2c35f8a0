// Runs the install scripts of the packages in the given node_modules folders, and prints the name of each whose script fails.
// It is started without the network.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";

const TIMEOUT_MS = 10 * 60_000;
const prefix = dirname(dirname(process.execPath));
const npmModules = join(prefix, "lib/node_modules/npm/node_modules");
const nodeGyp = ["@npmcli/run-script/lib", "npm-lifecycle"].map((owner) => join(npmModules, owner, "node-gyp-bin"));

/** Links are not followed, so the workspace's own packages are left out. */
function* packagesIn(modules: string): Generator<string> {
  for (const entry of existsSync(modules) ? readdirSync(modules, { withFileTypes: true }) : []) {
    if (!entry.isDirectory()) continue;
    const folder = join(modules, entry.name);
    if (entry.name.startsWith("@") || entry.name === ".pnpm") {
      yield* packagesIn(folder);
    } else {
      yield* packagesIn(join(folder, "node_modules"));
      if (existsSync(join(folder, "package.json"))) yield folder;
    }
  }
}

function scriptsOf(folder: string): string[] {
  try {
    const { preinstall, install, postinstall } =
      JSON.parse(readFileSync(join(folder, "package.json"), "utf8")).scripts ?? {};
    const implied = !preinstall && existsSync(join(folder, "binding.gyp")) && "node-gyp rebuild";
    return [preinstall, install ?? implied, postinstall].filter(Boolean);
  } catch {
    return [];
  }
}

for (const folder of process.argv.slice(2).flatMap((modules) => [...packagesIn(resolve(modules))])) {
  const above = [...folder.matchAll(/\/node_modules(?=\/)/g)].map(({ index }) => folder.slice(0, index)).reverse();
  const programs = [folder, ...above].map((parent) => join(parent, "node_modules/.bin"));
  const env = {
    ...process.env,
    PATH: [...programs, ...nodeGyp, process.env.PATH].join(delimiter),
    // node-gyp would otherwise download the headers that come with Node.
    npm_config_nodedir: prefix,
    npm_config_node_gyp: join(npmModules, "node-gyp/bin/node-gyp.js"),
    JOBS: "max",
  };
  const passed = scriptsOf(folder).every(
    (script) => spawnSync(script, { cwd: folder, env, shell: true, stdio: "ignore", timeout: TIMEOUT_MS }).status === 0,
  );
  if (!passed) console.log(folder.replace(/.*\/node_modules\//, ""));
}
