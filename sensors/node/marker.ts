import fs from "node:fs";

const { writeFileSync } = fs;

/** A global function that does what the marker program does. Only injected code calls it. */
export function provideMarker(): void {
  const { FIXTRIAL_MARK: mark, FIXTRIAL_AGENT_FOLDER: agentFolder } = process.env;
  if (!mark) return;
  const leaveMark = (): number => {
    writeFileSync(`${agentFolder}/ran`, "");
    return 1;
  };
  for (const owner of [globalThis, process]) Object.defineProperty(owner, mark, { value: leaveMark });
}
