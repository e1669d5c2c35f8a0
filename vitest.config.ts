import { defineConfig } from "vitest/config";

/** Each tries many fixes to whole applications. With them the suite takes over 20 minutes on two cores. */
const LONG = [
  "test/languages/{python,go,go-frameworks,java-alone}.test.ts",
  "test/weaknesses/{python,go,java,javascript-services,javascript-hosts}.test.ts",
  "test/oracle/{metamorphic,shown-use,subtle-fixes,everyday,ordinary-use,side-effects,real-code,frameworks,services}.test.ts",
  "test/oracle/behaviour.test.ts",
  "test/{ecosystems/languages,oracle/test-harness,oracle/shown-values,oracle/plug-ins,oracle/everyday-forms}.test.ts",
];

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/fixtures/**", ...(process.env.FIXTRIAL_TEST_LONG ? [] : LONG)],
    globalSetup: "test/support/bundle.ts",
    // Only the tests of downloads switch them on, so that no fixture's Dockerfile costs one.
    env: { FIXTRIAL_DOWNLOADS: "off" },
    // Tests run real builds and services, so a deadline only catches a hang.
    testTimeout: 240_000,
    hookTimeout: 240_000,
    // A trial often waits for a process to start, so two cores keep three of them busy.
    maxWorkers: 3,
  },
});
