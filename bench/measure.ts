import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { packagePath } from "../src/process/installation.ts";

export const CLI = packagePath("dist", "cli.js");

/** Runs a program to its end. A verdict's exit code is no failure; misuse and a missing program are. */
export async function execute(argv: string[], options: { cwd?: string; env?: object } = {}) {
  const [program = "", ...args] = argv;
  const settings = { cwd: options.cwd, env: { ...process.env, ...options.env }, maxBuffer: 2 ** 30 };
  return promisify(execFile)(program, args, settings).catch((error) => {
    if (error.code === 1 || error.code === 3) return error as { stdout: string; stderr: string };
    throw error;
  });
}

export function fixtrial(args: string[], stateDir: string, env: object = {}) {
  return execute([process.execPath, CLI, ...args], { env: { ...env, FIXTRIAL_STATE_DIR: stateDir } });
}

/** What a command prints as JSON, so that it can be checked: a quick wrong answer is no result. */
export async function answerOf(args: string[], stateDir: string, env?: object) {
  return JSON.parse((await fixtrial([...args, "--format", "json"], stateDir, env)).stdout);
}

export function assertSound({ attempts }, count = attempts.length): void {
  const failed = attempts.filter(({ outcome }) => !outcome.security_oracle_passed);
  assert.ok(count > 0 && attempts.length === count, `${attempts.length} alerts were tried`);
  assert.deepEqual(failed, []);
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

/** The median wall time of some runs, in seconds. */
export async function seconds(runs: number, work: (run: number) => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await work(run);
    times.push((performance.now() - start) / 1000);
  }
  return median(times);
}

export async function isInstalled(program: string): Promise<boolean> {
  return (await execute(["which", program])).stdout !== "";
}

/** One line of the results. Without a reference, the peer is not installed. */
export function report(work: string, time: number, reference?: [name: string, time: number | undefined]): void {
  const [name, other] = reference ?? [];
  const beside = other
    ? `${name} ${other.toFixed(2)} s, ratio ${(time / other).toFixed(2)}`
    : name && `${name} is not installed`;
  console.log(`${work.padEnd(52)} ${time.toFixed(2).padStart(6)} s   ${beside ?? ""}`);
}
