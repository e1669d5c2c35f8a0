// A reporter for Mocha that writes one JSON line a case.
import fs = require("node:fs");

interface Test {
  file?: string;
  titlePath?(): string[];
  fullTitle(): string;
}

const LINGER_MS = 1000;
const report = process.env.FIXTRIAL_REPORT ?? "";

export = function Reporter(runner: NodeJS.EventEmitter & { failures: number }): void {
  const record = (status: string) => (test: Test, error?: Error) => {
    const name = test.titlePath?.().join(" > ") ?? test.fullTitle().trim();
    const message = status === "failed" ? String(error?.message ?? error) : "";
    if (message) console.error(`${name}: ${message}`);
    fs.appendFileSync(report, `${JSON.stringify({ name, file: test.file ?? null, status, message })}\n`);
  };
  runner.on("pass", record("passed"));
  runner.on("fail", record("failed"));
  runner.on("pending", record("skipped"));
  // A server that the tests leave open would keep Mocha from ending, and before version 4 it has no option against that.
  runner.on("end", () => setTimeout(() => process.exit(runner.failures > 0 ? 1 : 0), LINGER_MS).unref());
};
