import { spawnSync } from "node:child_process";

/** The bytes that a folder's readable files take up. `du` goes on where files vanish under it. */
export function diskUsage(folder: string): number | undefined {
  const { stdout } = spawnSync("/usr/bin/du", ["-sB1", folder], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "ignore"],
  });
  const bytes = Number.parseInt(stdout, 10);
  return Number.isNaN(bytes) ? undefined : bytes;
}
