import { type ChildProcess, spawn } from "node:child_process";

/** Reads one list of process groups after another, and ends those of the last list when its input closes. */
const SCRIPT = 'while read -r line; do groups=$line; done; [ -z "$groups" ] || kill -s KILL -- $groups';

const groups = new Set<number>();
let guardian: ChildProcess | undefined;

/** Without a sandbox, nothing else would end a program's group when the agent is killed. */
export function endWithAgent(child: ChildProcess): void {
  const { pid } = child;
  if (pid === undefined) return;
  groups.add(-pid);
  tell();
  child.once("close", () => {
    groups.delete(-pid);
    tell();
  });
}

function tell(): void {
  if (!guardian) {
    guardian = spawn("/bin/sh", ["-c", SCRIPT], { detached: true, stdio: ["pipe", "ignore", "ignore"] });
    for (const emitter of [guardian, guardian.stdin]) emitter?.on("error", () => {});
  }
  guardian.stdin?.write(`${[...groups].join(" ")}\n`);
}
