import fs from "node:fs";

const { writeFileSync } = fs;

/** A global function that does what the marker program does. Only injected code calls it. */
export function provideMarker(): void {
  const { FIXTRIAL_MARK: mark, FIXTRIAL_YARD: yard } = process.env;
  if (!mark) return;
  const leaveMark = (): number => {
    writeFileSync(`${yard}/ran`, "");
    return 1;
  };
  for (const owner of [globalThis, process]) Object.defineProperty(owner, mark, { value: leaveMark });
}
