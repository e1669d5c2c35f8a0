import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  closeSync,
  existsSync,
  openSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterEach, describe, expect, test, vi } from "vitest";
import { finish, stop } from "../../src/process/run.ts";
import { breachOf } from "../../src/sandbox/limits.ts";
import { openSandbox } from "../../src/sandbox/open.ts";
import { toolchainOf } from "../../src/ecosystems/toolchains.ts";
import { workspaceWith } from "../../src/ecosystems/provision.ts";
import { temporaryFolder, writeFiles } from "../support/repository.ts";

const MIB = 1024 ** 2;
afterEach(() => vi.unstubAllEnvs());

function workspaceOf(files = {}) {
  const folder = temporaryFolder();
  writeFiles(folder, files);
  return workspaceWith(folder, toolchainOf(process.execPath));
}

async function sh(sandbox, workspace, script, job = {}, limits = {}) {
  const child = await sandbox.start(workspace, { argv: ["sh", "-c", script], directory: "", ...job });
  const result = await finish(child, { timeoutMs: 60_000, maxOutputBytes: MIB, ...limits });
  return {
    ...result,
    text: result.stdout.toString().trim(),
    errors: result.stderr.toString(),
    breach: breachOf(child),
  };
}

/** A `sleep` whose duration tells it from every other process. */
function sleeper() {
  const duration = `600.${Math.floor(Math.random() * 1e9)}`;
  const isRunning = () =>
    readdirSync("/proc").some((pid) => {
      try {
        return readFileSync(`/proc/${pid}/cmdline`, "utf8") === `sleep\0${duration}\0`;
      } catch {
        return false;
      }
    });
  return { script: `setsid sleep ${duration} >/dev/null 2>&1 &`, isRunning };
}

const KINDS = {
  bubblewrap: () => openSandbox("bubblewrap"),
  "bubblewrap without overlays": () => openSandbox("bubblewrap", { overlay: false }),
  none: () => openSandbox("none"),
};

describe.each(Object.keys(KINDS))("%s", (kind) => {
  test("a job starts fresh unless it keeps its writes", async () => {
    const [sandbox, workspace] = [await KINDS[kind](), workspaceOf({ "app/data": "first\n" })];
    const change = "echo more >>data; touch ../../neighbour";
    expect((await sh(sandbox, workspace, `${change}; cat data`, { directory: "app" })).text).toBe("first\nmore");
    expect((await sh(sandbox, workspace, "cat app/data; ls ..")).text).toBe("first\nproject");
    await sh(sandbox, workspace, "echo built >output", { keepWrites: true });
    expect((await sh(sandbox, workspace, "cat output")).text).toBe("built");
  });

  test("a layer takes new files without changing, and its links lead into the workspace", async () => {
    const [sandbox, workspace] = [await KINDS[kind](), workspaceOf({ "packages/own/file": "revision" })];
    const checkout = temporaryFolder();
    writeFiles(checkout, { "node_modules/dep/file": "dependency,", "packages/own/file": "checkout" });
    symlinkSync("../packages/own", join(checkout, "node_modules/own"));
    workspace.layers.push({ source: join(checkout, "node_modules"), target: `${workspace.root}/node_modules` });
    const script = "mkdir node_modules/.vite && cat node_modules/dep/file node_modules/own/file";
    expect((await sh(sandbox, workspace, script)).text).toBe("dependency,revision");
    expect(readdirSync(join(checkout, "node_modules"))).toEqual(["dep", "own"]);
  });

  test("a layer may hold thousands of packages, which find each other and the workspace's own", async () => {
    const [sandbox, workspace] = [
      await KINDS[kind](),
      workspaceOf({ "packages/own/index.js": "exports.name = 'own'" }),
    ];
    const source = join(temporaryFolder(), "node_modules");
    const packages = Array.from({ length: 3100 }, (_, index) => [`p${index}/index.js`, `exports.name = "p${index}"`]);
    writeFiles(source, { ...Object.fromEntries(packages), "@scope/a/index.js": "module.exports = require('p3099')" });
    symlinkSync("../../packages/own", join(source, "@scope/own"));
    workspace.layers.push({ source, target: `${workspace.root}/node_modules` });
    const script = `mkdir node_modules/.vite && node -p "require('@scope/a').name + require('@scope/own').name"`;
    expect((await sh(sandbox, workspace, script)).text).toBe("p3099own");
    if (kind !== "none") await sh(sandbox, workspace, "echo changed >node_modules/p0/index.js");
    expect([readdirSync(source).length, readFileSync(join(source, "p0/index.js"), "utf8")]).toEqual([
      3101,
      packages[0][1],
    ]);
  });

  test("the caller's environment stays outside", async () => {
    vi.stubEnv("DEPLOY_TOKEN", "made-up-secret");
    const { text } = await sh(await KINDS[kind](), workspaceOf(), "env", { env: { GIVEN: "yes" } });
    expect(text).toContain("GIVEN=yes");
    expect(text).not.toContain("made-up-secret");
  });

  test("reading a file beside the workspace moves its access time", async () => {
    const script =
      "echo x >../marker; touch -a -d 2001-01-01 ../marker; cat ../marker >/dev/null; stat -c %x ../marker";
    expect((await sh(await KINDS[kind](), workspaceOf(), script)).text).toMatch(/^20(?!01)/);
  });
});

describe.each(["bubblewrap", "bubblewrap without overlays"])("%s confines", (kind) => {
  test("reads: no home folder, and no other process's environment", async () => {
    const home = temporaryFolder();
    writeFiles(home, { ".secret": "made-up-secret" });
    vi.stubEnv("HOME", home);
    vi.stubEnv("DEPLOY_TOKEN", "made-up-secret");
    const script = `cat ${home}/.secret ~/.secret /proc/*/root${home}/.secret /proc/*/environ; echo done`;
    const { text } = await sh(await KINDS[kind](), workspaceOf(), script);
    expect(text).toMatch(/done$/);
    expect(text).not.toContain("made-up-secret");
  });

  test("writes: only the workspace and the folders that it was given", async () => {
    const [outside, shown, results, workspace] = [
      temporaryFolder(),
      temporaryFolder(),
      temporaryFolder(),
      workspaceOf(),
    ];
    symlinkSync(outside, join(workspace.folder, "link"));
    const script = `mkdir -p ${outside}; touch ${outside}/a link/b ${shown}/c ${results}/d`;
    await sh(await KINDS[kind](), workspace, script, { keepWrites: true, readable: [shown], writable: [results] });
    expect([outside, shown, results].map((folder) => readdirSync(folder))).toEqual([[], [], ["d"]]);
  });

  test("a link in a layer's place does not lead the mount outside", async () => {
    const [outside, source, workspace] = [temporaryFolder(), temporaryFolder(), workspaceOf()];
    writeFiles(source, { file: "layer" });
    symlinkSync(outside, join(workspace.folder, "package"));
    workspace.layers.push({ source, target: `${workspace.root}/package/node_modules` });
    const { text } = await sh(await KINDS[kind](), workspace, "cat package/node_modules/file", { keepWrites: true });
    expect([text, readdirSync(outside)]).toEqual(["layer", []]);
  });
});

test.each(["bin/tool", "tool"])("of the folder around %s, only what programs run from is shown", async (program) => {
  const [sandbox, prefix] = [await openSandbox(), temporaryFolder()];
  writeFiles(prefix, { [program]: `#!/bin/sh\ncd ${prefix} && find . -type f`, "lib/part": "" });
  writeFiles(prefix, { "deploy-key": "", "backups/dump.sql": "", "conf/settings.xml": "", "pip.conf": "" });
  chmodSync(join(prefix, program), 0o755);
  const { text } = await sh(sandbox, workspaceWith(temporaryFolder(), toolchainOf(join(prefix, program))), "tool");
  expect(text.split("\n").sort()).toEqual([`./${program}`, "./lib/part"].sort());
  expect([...sandbox.mounts.offline].filter((path) => path.startsWith(prefix)).sort()).toEqual(
    [join(prefix, program.split("/")[0]), join(prefix, "lib")].sort(),
  );
});

test("a listener outside is reached only by a job that was given the network", async () => {
  const server = createServer((socket) => socket.end()).listen(0, "127.0.0.1");
  await once(server, "listening");
  const script = `node -e 'net.connect(${server.address().port}, "127.0.0.1", () => console.log("connected")).on("error", (e) => console.log(e.code))'`;
  const sandbox = await openSandbox();
  expect((await sh(sandbox, workspaceOf(), script)).text).toBe("ECONNREFUSED");
  expect((await sh(sandbox, workspaceOf(), script, { network: true })).text).toBe("connected");
  server.close();
});

describe("nothing outlives", () => {
  test.each(["its job", "a stop"])("%s", async (ending) => {
    const { script, isRunning } = sleeper();
    const child = await (await openSandbox()).start(workspaceOf(), {
      argv: ["sh", "-c", `${script} read line`],
      directory: "",
    });
    await expect.poll(isRunning, { timeout: 30_000 }).toBe(true);
    if (ending === "a stop") stop(child);
    else child.stdin.end();
    await expect.poll(isRunning, { timeout: 30_000 }).toBe(false);
  });

  /** Starts a job from a process of its own, which can be killed. */
  function caller(script, stdio = ["ignore", "inherit", "inherit"]) {
    const program = `
      import { openSandbox } from "./src/sandbox/open.ts";
      const [workspace, script] = process.argv.slice(1);
      const job = { argv: ["sh", "-c", script], directory: "", stdio: "inherit" };
      await (await openSandbox()).start(JSON.parse(workspace), job);`;
    const args = ["--import", "tsx", "--input-type=module", "-e", program, JSON.stringify(workspaceOf()), script];
    return spawn(process.execPath, args, { stdio });
  }

  test.each(["SIGINT", "SIGKILL"])("a caller that gets %s", async (signal) => {
    const { script, isRunning } = sleeper();
    const child = caller(`${script} wait`);
    await expect.poll(isRunning, { timeout: 60_000 }).toBe(true);
    child.kill(signal);
    await expect.poll(isRunning, { timeout: 30_000 }).toBe(false);
  });

  test("the start: a file that the caller inherited is closed", async () => {
    const folder = temporaryFolder();
    writeFiles(folder, { secret: "made-up-secret" });
    const file = openSync(join(folder, "secret"), "r");
    const child = caller("cat /proc/self/fd/60; echo done", ["ignore", "pipe", ...Array(58).fill("ignore"), file]);
    closeSync(file);
    expect(await text(child.stdout)).toBe("done\n");
  });
});

describe("limits", () => {
  const limited = (limits) => openSandbox("bubblewrap", { limits });

  test("a flood and a hang are ended", async () => {
    const sandbox = await openSandbox();
    expect((await sh(sandbox, workspaceOf(), "yes")).ending).toBe("flooded");
    expect((await sh(sandbox, workspaceOf(), "sleep 600", {}, { timeoutMs: 300 })).ending).toBe("timed_out");
  });

  test("too many processes", async () => {
    const result = await sh(
      await limited({ processes: 20 }),
      workspaceOf(),
      "for i in $(seq 60); do sleep 600 & done; wait",
    );
    expect(result.breach).toBe("more than 20 processes");
  });

  test("too much memory, in one process and in several, but not memory that is only reserved", async () => {
    const sandbox = await limited({ memoryBytes: 400 * MIB });
    const reserve = (size) => sh(sandbox, workspaceOf(), `node -p 'Buffer.allocUnsafeSlow(${size * MIB}).length'`);
    expect((await reserve(600)).text).toBe(String(600 * MIB));
    expect((await reserve(4000)).errors).toMatch(/allocation failed|out of memory|Failed to allocate/i);
    const hold = (size) => `node -e 'kept = Buffer.alloc(${size * MIB}, 1); setTimeout(() => {}, 6e5)'`;
    for (const script of [hold(600), `for i in 1 2 3 4; do ${hold(150)} & done; wait`]) {
      expect((await sh(sandbox, workspaceOf(), script)).breach).toBe("more than 400 MiB of memory");
    }
  });

  test("one large file", async () => {
    const result = await sh(
      await limited({ fileBytes: MIB }),
      workspaceOf(),
      "head -c 3M /dev/zero >file; stat -c %s file",
    );
    expect(result.text).toBe(String(MIB));
  });

  test("but not what another program writes to the same disk", async () => {
    const [workspace, other] = [workspaceOf(), temporaryFolder()];
    const script = "touch started; until [ -e done ]; do sleep 0.1; done; sleep 0.6; echo ended";
    const running = sh(await limited({ diskBytes: 8 * MIB }), workspace, script, { keepWrites: true });
    await vi.waitUntil(() => existsSync(join(workspace.folder, "started")), 20_000);
    writeFileSync(join(other, "large"), Buffer.alloc(64 * MIB, 1), { flush: true });
    writeFileSync(join(workspace.folder, "done"), "");
    expect(await running).toMatchObject({ text: "ended", breach: undefined });
  });

  test("a full temporary folder", async () => {
    const result = await sh(await limited({ diskBytes: 8 * MIB }), workspaceOf(), "head -c 20M /dev/zero >/tmp/file");
    expect(result.errors).toContain("No space left");
  });

  test.each([false, true])("a filled workspace, with keepWrites %s", async (keepWrites) => {
    const script = "for i in $(seq 40); do head -c 4M /dev/zero >$i || exit; sleep 0.05; done; sleep 600";
    const result = await sh(await limited({ diskBytes: 8 * MIB }), workspaceOf(), script, { keepWrites });
    // Without overlays, the copy is in a temporary folder, whose size the kernel holds.
    expect(result.breach ?? result.errors).toMatch(/^more than 8 MiB of files$|No space left/);
  });
});

describe("without a usable sandbox", () => {
  test("a missing bubblewrap is named with its package", async () => {
    vi.stubEnv("PATH", temporaryFolder());
    await expect(openSandbox()).rejects.toMatchObject({
      name: "InputError",
      message: expect.stringContaining("apt-get install bubblewrap"),
    });
  });

  test("refused namespaces are explained", async () => {
    const folder = temporaryFolder();
    writeFileSync(join(folder, "bwrap"), "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1", {
      mode: 0o755,
    });
    vi.stubEnv("PATH", folder);
    await expect(openSandbox()).rejects.toThrow(/uid map: Permission denied.*AppArmor.*--sandbox none/);
  });
});
