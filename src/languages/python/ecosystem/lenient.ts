// Installs as much of base's requirements as can be had.
import { wasCutShort } from "../../../ecosystems/steps.ts";
import { type Step, succeeded, withNotes } from "../../../model/checks.ts";
import { someOf } from "../../../model/wording.ts";
import { leftOutNote } from "../../../ecosystems/left-out.ts";
import type { Installer, Round } from "./fetch.ts";
import { isFromIndex, nameOf } from "./requirements.ts";

/** The requirements and pins that were installed in the end. */
export interface Installed extends Pick<Round, "packages" | "pins"> {
  step: Step;
  isPartial: boolean;
}

const MAX_TRIES = 12;

/** Sets aside what uv blames until the rest installs. Each of those then gets other tries, and is left out if they fail. */
export async function installLeniently(install: Installer, wanted: Round): Promise<Installed> {
  let { packages, pins, before } = wanted;
  const aside: string[] = [];
  const first = await install(wanted);
  for (let [step, tries] = [first, 0]; !succeeded(step); step = await install({ packages, pins, before })) {
    const isBlamed = blamedIn(step.detail);
    const blamed = packages.filter(isBlamed);
    // An index that is down is no reason to go on without a package.
    const isDown = /Failed to fetch/.test(step.detail) && blamed.every(isFromIndex);
    if (isDown || wasCutShort(step) || ++tries > MAX_TRIES) return { step, packages, pins, isPartial: false };
    if (pins.some(isBlamed)) pins = pins.filter((pin) => !isBlamed(pin));
    else if (blamed.length > 0) {
      packages = packages.filter((line) => !isBlamed(line));
      aside.push(...blamed);
    } else if (before) before = undefined;
    else return { step, packages, pins, isPartial: false };
  }

  const moved = wanted.pins.filter((pin) => !pins.includes(pin)).map(nameOf);
  const leftOut: string[] = [];
  for (const line of aside) {
    // A name that stands for an address is never looked up in an index.
    const anyVersion = isFromIndex(line) ? line.replace(/^([\w.-]+ *(\[.*?\])?)[^;]*/, "$1") : line;
    let found: string | undefined;
    for (const each of new Set([line, anyVersion])) {
      for (const day of new Set([before, undefined])) {
        if (found) break;
        const step = await install({ packages: [...packages, each], pins, before: day });
        if (wasCutShort(step)) return { step, packages, pins, isPartial: false };
        if (succeeded(step)) found = each;
      }
    }
    if (found) packages = [...packages, found];
    if (found !== line) (found ? moved : leftOut).push(nameOf(line));
  }
  if (packages.length === 0 && aside.length > 0) return { step: first, packages, pins, isPartial: false };
  const notes = [
    ...leftOut.map((name) => leftOutNote(name, "install the project into .venv in the checkout")),
    ...(moved.length > 0
      ? [`Other versions than the project names were installed of ${someOf([...new Set(moved)])}.`]
      : []),
  ];
  return {
    step: withNotes({ ...first, status: "passed", detail: "" }, notes),
    packages,
    pins,
    isPartial: leftOut.length > 0,
  };
}

/** uv quotes the package that it could not build or download, and those that needed it. A conflict is told in prose. */
function blamedIn(output: string): (requirement: string) => boolean {
  const quoted = [...output.matchAll(/(?:Failed to [\w ]+|because|depends on|hint:|help:) `([^`]+)`/g)].map(
    ([, name = ""]) => name,
  );
  const words =
    /No solution found/.test(output) || quoted.length === 0
      ? output.replace(/^\s*hint:.*/gm, "").split(/[\s`]+/)
      : quoted;
  const names = new Set(words.map(nameOf));
  return (requirement) => {
    const address = /:\/\/([^@#\s]+)/.exec(requirement)?.[1];
    return address && !/^[\w.[\],-]+ *@/.test(requirement) ? output.includes(address) : names.has(nameOf(requirement));
  };
}
