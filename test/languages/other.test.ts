import { expect, test } from "vitest";
import { flawedProject } from "./support.ts";

const trial = flawedProject("perl-pages", [
  {
    rule: "path-traversal",
    file: "server.pl",
    at: "$name && open",
    sound: "$name !~ m{(^|/)\\.\\.(/|$)} && $name && open",
    incomplete: "$name !~ m{^\\.\\.} && $name && open",
  },
]);

test.each(["sound", "incomplete"])("%s fixes in a language without a sensor, by effect alone", async (kind) => {
  expect(await trial(kind)).toMatchObject([
    { baseline_exposed: true, evidence: ["markers", "replies", "no sensor: reach is shown by effect alone"] },
  ]);
});
