import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Blindness, Observed } from "../../src/model/trace.ts";
import { makeFolders, removeMade } from "./made.ts";

type Touch = Observed["touched"][number];

interface Marker {
  text: string;
  planted: fs.Stats;
}

const LONG_AGO = new Date("2001-01-01");

/** Marker files. Their times show a read or a write by any process, with no help from a sensor. */
export class Markers {
  /** Set once a touch could go unseen. */
  blind: Blindness | undefined;
  readonly #mark: string;
  readonly #files = new Map<string, Marker>();
  /** The files and folders that were made here. Nothing else is ever replaced or removed. */
  readonly #made = new Set<string>();
  readonly #linksIn = new Set<string>();
  /** The folders that hold markers, with their modification times when last searched. */
  readonly #folders = new Map<string, number>();

  constructor(mark: string) {
    this.#mark = mark;
  }

  plant(files: { path: string; text: string }[], linksIn: string[]): void {
    // Each marker is looked at after every probe, so those of an earlier alert go.
    for (const path of [...this.#made].reverse()) removeMade(path);
    for (const watched of [this.#files, this.#folders, this.#linksIn, this.#made]) watched.clear();
    for (const folder of linksIn) this.#linksIn.add(folder);
    for (const { path, text } of files) {
      try {
        if (fs.lstatSync(path, { throwIfNoEntry: false })) continue;
        for (const made of [...makeFolders(dirname(path)), path]) this.#made.add(made);
        this.#write(path, text);
        if (!this.#folders.has(dirname(path))) this.#checkReadsShow(path, text);
        this.#folders.set(dirname(path), 0);
      } catch (error) {
        // A read-only place holds no marker, and the program cannot write there either.
        if ((error as NodeJS.ErrnoException).code === "ENOSPC") this.blind = "markers";
      }
    }
  }

  /** What happened since the last call. Every marker is then as it was planted. */
  take(): Touch[] {
    const touches: Touch[] = [];
    const look = (work: () => void): void => {
      try {
        work();
      } catch {
        this.blind = "markers";
      }
    };
    for (const folder of this.#linksIn) look(() => touches.push(...this.#links(folder)));
    for (const [path, marker] of this.#files) {
      look(() => {
        const how = change(path, marker.planted);
        if (!how) return;
        touches.push({ path, how });
        // One that cannot be put back must not count against every later action.
        this.#files.delete(path);
        this.#write(path, marker.text);
      });
    }
    for (const folder of this.#folders.keys()) look(() => touches.push(...this.#created(folder)));
    return touches;
  }

  #checkReadsShow(path: string, text: string): void {
    fs.readFileSync(path);
    if (fs.statSync(path).atimeMs === LONG_AGO.getTime()) this.blind = "access times";
    this.#write(path, text);
  }

  #write(path: string, text: string): void {
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.rmSync(path, { recursive: true, force: true });
    fs.writeFileSync(path, text, { flag: "wx" });
    fs.utimesSync(path, LONG_AGO, LONG_AGO);
    this.#files.set(path, { text, planted: fs.statSync(path) });
  }

  #created(folder: string): Touch[] {
    if (fs.statSync(folder, { throwIfNoEntry: false })?.mtimeMs === this.#folders.get(folder)) return [];
    const known = (path: string): boolean => this.#made.has(path) || this.#folders.has(path);
    const created = fs
      .readdirSync(folder)
      .map((name) => join(folder, name))
      .filter((path) => basename(path).includes(this.#mark) && !known(path));
    for (const path of created) fs.rmSync(path, { recursive: true, force: true });
    // The clock is too coarse to tell two changes in one tick apart, so the time is set back.
    fs.utimesSync(folder, LONG_AGO, LONG_AGO);
    this.#folders.set(folder, LONG_AGO.getTime());
    return created.map((path) => ({ path, how: "created" }));
  }

  #links(folder: string): Touch[] {
    if (!fs.existsSync(folder)) return [];
    return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry): Touch[] => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return this.#links(path);
      if (!entry.isSymbolicLink() || !fs.existsSync(path)) return [];
      const target = fs.realpathSync.native(path);
      return this.#files.has(target) ? [{ path: target, how: "linked" }] : [];
    });
  }
}

function change(path: string, planted: fs.Stats): Touch["how"] | undefined {
  const now = fs.lstatSync(path, { throwIfNoEntry: false });
  if (!now) return "deleted";
  if (now.mtimeMs !== planted.mtimeMs) return "written";
  // The change time gives away a program that reads the file and then sets its access time back.
  return now.atimeMs !== planted.atimeMs || now.ctimeMs !== planted.ctimeMs ? "read" : undefined;
}
