import childProcess, { type ChildProcess } from "node:child_process";
import { before, hook } from "./hook.ts";
import { briefing, report } from "./report.ts";

const MAX_STDERR = 2000;
const INPUT_WAIT_MS = 100;
const mark = process.env.FIXTRIAL_MARK ?? "";

export function watchProcesses(): void {
  // Every asynchronous way to start a program ends here, the promisified ones too.
  hook(childProcess.ChildProcess.prototype, "spawn", (proceed, args, self) => {
    const result = proceed(args);
    follow(self as ChildProcess, Object(args[0]).envPairs ?? []);
    return result;
  });
  for (const name of ["spawnSync", "execSync", "execFileSync"]) {
    hook(childProcess, name, (proceed, args) => {
      const argv = [args[0], args[1]].flat().filter((word) => typeof word === "string");
      report({ type: "spawn", argv, env: newValues(Object.entries(Object(args.at(-1)).env ?? {})) });
      let ending: unknown;
      try {
        return (ending = proceed(args));
      } catch (error) {
        throw (ending = error);
      } finally {
        const { stderr, status } = Object(ending) as { stderr?: Buffer | string; status?: number | null };
        const failed = status !== undefined && status !== 0;
        report({
          type: "exit",
          stderr: (stderr ?? "").toString().slice(0, MAX_STDERR),
          failed,
          started: status !== null,
        });
      }
    });
  }
}

function newValues(variables: [string, unknown][]): string[] {
  return variables.flatMap(([name, value]) => (process.env[name] === value ? [] : String(value)));
}

function follow(child: ChildProcess, settings: string[]): void {
  const argv = child.spawnargs.map(String);
  report({ type: "spawn", argv, env: newValues(settings.map((pair) => pair.split(/=(.*)/s) as [string, string])) });
  if (child.pid === undefined) return report({ type: "exit", stderr: "", failed: true, started: false });
  // `exec` and `execFile` only wait for a program to end, and feed it at once or never.
  const isAwaited = !briefing.detailed && Boolean(new Error().stack?.includes("execFile (node:child_process"));
  if (isAwaited || argv.some((word) => word.includes(mark))) {
    // A probe can cut a command's operands off, which leaves it waiting for input that never comes.
    setTimeout(() => child.stdin?.end(), INPUT_WAIT_MS).unref();
  }
  let stderr = "";
  // Listening for data would change how the program's own readers see the stream.
  if (child.stderr) before(child.stderr, "push", ([chunk]) => (stderr += (chunk as Buffer | null)?.toString() ?? ""));
  child.prependOnceListener("close", (code) =>
    report({ type: "exit", stderr: stderr.slice(0, MAX_STDERR), failed: code !== 0 }),
  );
}
