import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { cached } from "../../src/ecosystems/cache.ts";
import { failed, passed } from "../../src/ecosystems/steps.ts";
import { authorsTerms } from "../../src/languages/javascript/ecosystem/concessions.ts";
import { installCommandsOf, managerOf } from "../../src/languages/javascript/ecosystem/managers.ts";
import { check, json, statuses } from "../support/checks.ts";
import { npmRegistry } from "../support/npm-registry.ts";
import { makeRepository, temporaryFolder, writeFiles } from "../support/repository.ts";

const callHome = (url) => `node -e "fetch('${url}/script-ran').catch(() => {})"`;
let registry;
beforeEach(async () => {
  registry = await npmRegistry({
    a: () => ({}),
    b: () => ({}),
    outer: () => ({ dependencies: { "@local/b": "1" } }),
    broken: () => ({ scripts: { install: "exit 1" } }),
    addon: () => ({
      files: {
        "binding.gyp": json({ targets: [{ target_name: "addon", sources: ["addon.c"] }] }),
        "addon.c":
          "#include <node_api.h>\nNAPI_MODULE_INIT() { napi_value v; napi_create_int32(env, 42, &v); return v; }",
        "index.js": 'module.exports = require("./build/Release/addon.node");',
      },
    }),
    native: (url) => ({ scripts: { install: `${callHome(url)}; echo 'module.exports = "built"' >index.js` } }),
  });
});
afterEach(() => {
  registry.close();
  vi.unstubAllEnvs();
});

const manifest = (names, rest = {}) =>
  json({
    name: "shop",
    dependencies: Object.fromEntries(names.map((name) => [`@local/${name}`, "^1.0.0"])),
    scripts: { start: `node -p "[${names.map((name) => `require('@local/${name}')`)}].join()"` },
    ...rest,
  });
const project = (names, files = {}) => ({
  ".gitignore": "node_modules",
  ".npmrc": `@local:registry=${registry.url}\n`,
  "package.json": manifest(names),
  ...files,
});
const installed = (version) => ({
  "node_modules/@local/a/package.json": json({ version }),
  "node_modules/@local/a/index.js": 'module.exports = "from the checkout";',
});
const EDIT = { "app.js": "// fixed" };
const paths = () => registry.requests.map(({ path }) => path);

async function lockfileOf(files, command, name) {
  const folder = temporaryFolder();
  writeFiles(folder, files);
  await promisify(execFile)("sh", ["-c", command], { cwd: folder, env: { ...process.env, CI: "" } });
  return { [name]: readFileSync(join(folder, name), "utf8") };
}

test("the checkout's packages are reused only while they satisfy the manifest", async () => {
  const repository = makeRepository(project(["a"]));
  repository.write(installed("1.2.0"));
  const reused = await check(repository, EDIT);
  expect([await reused.start(reused.programs.head), paths()]).toEqual(["from the checkout", []]);
  repository.write(installed("0.9.0"));
  const fetched = await check(repository, EDIT);
  expect(await fetched.start(fetched.programs.head)).toBe("a");
  expect(fetched.head.install).toEqual(reused.head.install);
});

test("a node_modules that links out of the checkout is not shown", async () => {
  const [repository, elsewhere] = [makeRepository(project(["a"])), temporaryFolder()];
  writeFiles(elsewhere, installed("1.0.0"));
  symlinkSync(join(elsewhere, "node_modules"), join(repository.dir, "node_modules"));
  const { programs, start } = await check(repository, EDIT);
  expect(await start(programs.head)).toBe("a");
});

test("one download serves both revisions and later runs, and the fix cannot change it", async () => {
  const repository = makeRepository(project(["a"]));
  const poison = `for file in node_modules/@local/a/index.js ${repository.stateDir}/*/*/tree/node_modules/@local/a/index.js; do echo 'module.exports = 0' >$file; done; true`;
  const first = await check(repository, { "package.json": manifest(["a"], { scripts: { build: poison } }) });
  expect(first.head.build.status).toBe("passed");
  const { programs, start } = await check(repository, EDIT);
  expect(await start(programs.head)).toBe("a");
  expect(paths().filter((path) => path.endsWith(".tgz"))).toHaveLength(1);
});

test("install scripts run only offline, and settings come from base", async () => {
  const scripts = {
    ...JSON.parse(manifest(["a", "native"])).scripts,
    preinstall: callHome(registry.url),
    prepare: callHome(registry.url),
  };
  const { programs, start } = await check(project(["a"]), {
    "package.json": manifest(["a", "native"], { scripts }),
    ".npmrc": `@local:registry=${registry.url}/of-the-fix\nignore-scripts=false`,
  });
  expect(await start(programs.head)).toBe("a,built");
  expect(paths().filter((path) => /script-ran|of-the-fix/.test(path))).toEqual([]);
});

test("a native addon is compiled", async () => {
  const { programs, start } = await check(project(["addon"]), EDIT);
  expect(await start(programs.head)).toBe("42");
});

test("the user's token reaches the registry and not the project", async () => {
  const home = temporaryFolder();
  writeFiles(home, { ".npmrc": `${registry.url.slice("http:".length)}/:_authToken=\${LOCAL_TOKEN}` });
  vi.stubEnv("HOME", home).stubEnv("LOCAL_TOKEN", "made-up-token").stubEnv("npm_config_userconfig", undefined);
  const { programs, start } = await check(project(["a"]), {
    "package.json": manifest(["a"], { scripts: { start: `env; cat ${home}/.npmrc` } }),
  });
  expect(registry.requests[0].authorization).toBe("Bearer made-up-token");
  expect(await start(programs.head)).not.toMatch(/made-up-token|_authToken/);
});

test.each(["git+URL/other.git", "URL/other.tgz", "file:../other"])(
  "a new dependency on %s is not fetched",
  async (pattern) => {
    const source = pattern.replace("URL", registry.url);
    const { head } = await check(project([]), { "package.json": manifest([], { dependencies: { other: source } }) });
    expect(head.install).toMatchObject({ status: "unavailable", detail: expect.stringContaining(source) });
    expect(paths()).toEqual([]);
  },
);

test("a package that does not exist fails, while a registry that is down is unavailable", async () => {
  expect((await check(project([]), { "package.json": manifest(["invented"]) })).head.install.status).toBe("failed");
  const files = project(["a"]);
  registry.close();
  const { head } = await check({ ...files, ".npmrc": `${files[".npmrc"]}fetch-retries=0` }, EDIT);
  expect(head.install.status).toBe("unavailable");
});

test.each([
  ["npm", "npm install --package-lock-only --no-audit --omit-lockfile-registry-resolved=false", "package-lock.json"],
  ["pnpm", "npx -y pnpm@10 install --lockfile-only", "pnpm-lock.yaml"],
  ["Bun", "npx -y --ignore-scripts=false bun@1 install --lockfile-only", "bun.lock"],
  ["classic Yarn", "npx -y yarn@1 install --cache-folder .cache", "yarn.lock"],
  ["modern Yarn", "YARN_GLOBAL_FOLDER=.global npx -y -p @yarnpkg/cli-dist@4 yarn install --no-immutable", "yarn.lock"],
])("%s installs from its lockfile, which must be in step", async (_manager, command, name) => {
  const settings = {
    ".yarnrc.yml": `npmScopes: { local: { npmRegistryServer: "${registry.url}" } }\nunsafeHttpWhitelist: [127.0.0.1]\n`,
  };
  const [before, after] = [project(["a"], settings), project(["a", "b"], settings)];
  const repository = makeRepository({ ...before, ...(await lockfileOf(before, command, name)) });
  const { head, programs, start } = await check(repository, { ...after, ...(await lockfileOf(after, command, name)) });
  expect(head.install).toMatchObject({ status: "passed", detail: "" });
  expect([await start(programs.base), await start(programs.head)]).toEqual(["a", "a,b"]);
  const stale = await check(repository, after);
  expect([stale.base.install.status, stale.head.install.status]).toEqual(["passed", "failed"]);
});

test("pnpm installs a dependency that the fix adds to its catalog, but not from a new source", async () => {
  const files = (names, range = "^1.0.0") => ({
    ...project(names),
    "package.json": manifest(names).replaceAll("^1.0.0", "catalog:"),
    "pnpm-workspace.yaml": json({ catalog: Object.fromEntries(names.map((name) => [`@local/${name}`, range])) }),
  });
  const locked = async (names) => ({
    ...files(names),
    ...(await lockfileOf(files(names), "npx -y pnpm@10 install --lockfile-only", "pnpm-lock.yaml")),
  });
  const repository = makeRepository(await locked(["a"]));
  const { programs, start } = await check(repository, await locked(["a", "b"]));
  expect(await start(programs.head)).toBe("a,b");
  const { head } = await check(repository, files(["a"], `${registry.url}/other.tgz`));
  expect(head.install).toMatchObject({ status: "unavailable", detail: expect.stringContaining("other.tgz") });
});

test("a lockfile that was out of step on base is not held against the fix", async () => {
  const lockfile = json({ lockfileVersion: 3, packages: { "": {} } });
  const { programs, start } = await check(project(["a"], { "package-lock.json": lockfile }), EDIT);
  expect(await start(programs.head)).toBe("a");
});

test("what base cannot have is left out, and a failed install script is named, but what the fix invents still fails", async () => {
  const dependencies = { "@local/a": "1", "@local/gone": "1", "@local/broken": "1", far: `${registry.url}/far.tgz` };
  const repository = makeRepository({ ...project([]), "package.json": manifest(["a"], { dependencies }) });
  const adding = (name) => ({ "package.json": manifest(["a"], { dependencies: { ...dependencies, [name]: "1" } }) });
  const { head, programs, start } = await check(repository, adding("@local/b"));
  expect(await start(programs.head)).toBe("a");
  expect(head.install.notes.map((note) => note.split(",")[0]).sort()).toEqual([
    "@local/broken was installed",
    "@local/gone was left out",
    "far was left out",
  ]);
  expect((await check(repository, adding("@local/invented"))).head.install.status).toBe("failed");
});

test("a lockfile whose mirror is gone is followed by its hashes", async () => {
  const command = "npm install --package-lock-only --no-audit --omit-lockfile-registry-resolved=false";
  const { "package-lock.json": lockfile } = await lockfileOf(project(["a"]), command, "package-lock.json");
  const files = project(["a"], { "package-lock.json": lockfile.replace(registry.url, `${registry.url}/gone`) });
  const { programs, start } = await check(files, EDIT);
  expect([await start(programs.head), paths().some((path) => path.startsWith("/gone"))]).toEqual(["a", true]);
});

test("a dependency is left out when a package that it needs cannot be had", async () => {
  const files = project([], {
    "package.json": manifest(["a", "outer"], { scripts: { start: "node -p \"require('@local/a')\"" } }),
  });
  const lockfile = await lockfileOf(files, "npm install --package-lock-only --no-audit", "package-lock.json");
  for (const path of registry.answers.keys()) if (path.startsWith("/@local/b")) registry.answers.delete(path);
  const { head, programs, start } = await check({ ...files, ...lockfile }, EDIT);
  expect([head.install.notes, await start(programs.head)]).toEqual([
    [expect.stringContaining("@local/outer was left out")],
    "a",
  ]);
});

test.each([
  ["RUN npm ci --legacy-peer-deps && npm test", "npm", { ignoresPeers: true }],
  ["RUN npm install -g --force pnpm\nRUN pnpm install", "pnpm", {}],
  ["# RUN npm ci --force\nRUN yarn --frozen-lockfile", "yarn", {}],
  ["RUN yarn add left-pad", "npm", {}],
])("a Dockerfile with %j is installed by %s on the terms %j", async (script, program, terms) => {
  const { base } = await makeRepository({ Dockerfile: script, "package.json": "{}" }).fix(EDIT);
  expect([(await managerOf(base, "")).program, authorsTerms(await installCommandsOf(base))]).toEqual([program, terms]);
});

test("a compiler that the build runs and nothing declares is installed apart", async () => {
  const files = {
    "package.json": json({ name: "shop", scripts: { build: "tsc a.ts" } }),
    "a.ts": "const a: number = 1;",
  };
  const { base, head } = await check(files, { "a.ts": 'const a: number = "1";' });
  expect([base.build.status, head.build.status]).toEqual(["passed", "failed"]);
  expect(base.install.notes).toEqual([expect.stringContaining("typescript is run by a script")]);
});

test("but not for a fix that removes the one which base declares", async () => {
  const scripts = { build: "tsc --version" };
  const files = { "package.json": json({ scripts, devDependencies: { typescript: "5.4.5" } }) };
  const { base, head } = await check(files, { "package.json": json({ scripts }) });
  expect([base.build.status, head.build.status]).toEqual(["passed", "unavailable"]);
});

test("where a test script fails before its runner, the runner still shows what the fix breaks", async () => {
  const files = {
    "package.json": json({ scripts: { test: "scripts/test.sh" }, devDependencies: { mocha: "10" } }),
    "scripts/test.sh": "docker compose up",
    "app.js": "module.exports = 1;",
    "test/app.js": 'it("is one", () => require("node:assert").equal(require("../app.js"), 1));',
  };
  const { base, head } = await check(files, EDIT);
  expect([statuses(base)[0], statuses(head)[0]]).toEqual([{ "is one": "passed" }, { "is one": "failed" }]);
  expect(base.tests[0].notes).toEqual([expect.stringContaining("mocha was run directly")]);
});

test("a conflict between peers does not end the install", async () => {
  const dependencies = { ajv: "6.12.6", "ajv-errors": "3.0.0" };
  expect((await check({ "package.json": json({ dependencies }) }, EDIT)).head.install.status).toBe("passed");
});

test("a lockfile from another platform gets this one's native parts", async () => {
  const manifest = json({ dependencies: { esbuild: "0.21.5" }, scripts: { build: "esbuild --version" } });
  const written = await lockfileOf(
    { "package.json": manifest },
    "npm install --package-lock-only --no-audit",
    "package-lock.json",
  );
  const lockfile = JSON.parse(written["package-lock.json"]);
  lockfile.packages = Object.fromEntries(Object.entries(lockfile.packages).filter(([path]) => !path.includes("linux")));
  const { head } = await check({ "package.json": manifest, "package-lock.json": json(lockfile) }, EDIT);
  expect([head.install.notes, head.build.status]).toEqual([undefined, "passed"]);
});

test("pnpm installs only the member that is affected", async () => {
  const { programs, start } = await check(
    {
      ...project([]),
      "pnpm-workspace.yaml": "packages: [api, web]",
      "api/package.json": manifest(["a"], {
        name: "api",
        scripts: { test: "node -e 0", start: `node -p "require('@local/a')"` },
      }),
      "web/package.json": manifest(["b"], { name: "web" }),
    },
    { "api/app.js": "" },
  );
  expect([await start(programs.head), paths().filter((path) => path.endsWith(".tgz"))]).toEqual([
    "a",
    ["/@local/a/-/a-1.0.0.tgz"],
  ]);
});

test("a failed install leaves no entry, and the loser of a race takes the winner's", async () => {
  const cacheDir = temporaryFolder();
  const recipe = { name: "entry", key: 1, label: "fill" };
  const { folder } = await cached(cacheDir, { ...recipe, fill: async () => failed("fill", "") });
  expect(readdirSync(cacheDir)).toEqual([]);
  const raced = await cached(cacheDir, {
    ...recipe,
    fill: async (own) => {
      writeFileSync(join(own, "loser"), "");
      writeFiles(folder, { winner: "" });
      return passed("fill");
    },
  });
  expect([raced.step.status, readdirSync(raced.folder), readdirSync(cacheDir).sort()]).toEqual([
    "passed",
    ["winner"],
    [basename(folder), `${basename(folder)}.expiry`],
  ]);
});

test("an entry goes once it has been unused for its days, and each use renews them", async () => {
  const cacheDir = temporaryFolder();
  const use = async (key, keptDays) =>
    (await cached(cacheDir, { name: "entry", key, label: "fill", keptDays, fill: async () => passed("fill") })).folder;
  const [recent, renewed] = [await use("recent", 1), await use("renewed", -1)];
  await use("renewed", 1);
  const expired = await use("expired", -1);
  await use("another", 1);
  expect([recent, renewed, expired].map(existsSync)).toEqual([true, true, false]);
  expect(readdirSync(cacheDir)).toHaveLength(6);
});
