/** The files of one revision, read without a checkout. Paths start at the repository's root. */
export interface Snapshot {
  /** The commit's full hash. */
  readonly revision: string;
  /** Every regular file. */
  files(): Promise<string[]>;
  /** The text of a regular file, or undefined when there is none at that path. */
  read(file: string): Promise<string | undefined>;
  /** The text files that hold any of these fixed strings. */
  grep(needles: string[]): Promise<string[]>;
  /** Writes the revision into an empty folder, without running filters or hooks. `partly` skips what a clone lacks. */
  exportTo(folder: string, partly?: boolean): Promise<void>;
  /** The submodules whose commit the clone lacks, and which an export therefore leaves empty. */
  emptySubmodules?(): Promise<string[]>;
  /** When it was committed. */
  date?(): Promise<Date>;
}

/** A run of changed lines, with no context. A start is the first line of the run, or the line after an empty run. */
export interface Hunk {
  baseStart: number;
  headStart: number;
  removed: string[];
  added: string[];
}

export interface FileChange {
  /** Null when the fix adds the file. */
  basePath: string | null;
  /** Null when the fix deletes the file. */
  headPath: string | null;
  /** What the file is on head, or was on base when deleted. */
  type: "text" | "binary" | "symlink" | "submodule";
  hunks: Hunk[];
}

export interface Fix {
  base: Snapshot;
  head: Snapshot;
  changes: FileChange[];
  /** What the fixer wrote about it: commit messages and any description. */
  description: string;
}
