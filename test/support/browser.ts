import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

/** The system's Chromium, or the one that CHROMIUM names. Playwright turns off its background networking. */
export function launchBrowser() {
  const executablePath =
    process.env.CHROMIUM ??
    execFileSync("sh", ["-c", "command -v chromium || command -v chromium-browser"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
