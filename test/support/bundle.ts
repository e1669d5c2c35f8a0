import { execFileSync } from "node:child_process";

/** The command and the sensors run from `dist/`, so it has to match the source under test. */
export default function bundle() {
  execFileSync(process.execPath, ["scripts/bundle.mjs"], { stdio: "inherit" });
}
