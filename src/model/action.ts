/** Inputs are plain JSON, so one search can change them for every language and a record can store them. */
export type Value = null | boolean | number | string | Value[] | { [key: string]: Value };

export type ArchiveEntry = {
  type: "file" | "directory" | "symlink" | "link";
  name: string;
  target?: string;
  isExecutable?: true;
};

/** What JSON cannot say. The key is one that no project uses. */
export type Special =
  /** Goes into a URL or a form as written, without being encoded. */
  | { $fixtrial: "verbatim"; text: string }
  | { $fixtrial: "bytes"; base64: string }
  /** The bytes of this text in UTF-16, after a byte order mark. */
  | { $fixtrial: "utf-16"; text: string }
  | { $fixtrial: "archive"; format: "tar" | "tgz" | "zip"; entries: ArchiveEntry[] }
  /** An uploaded file in a request; in a call, the path of a file with this content. */
  | { $fixtrial: "file"; name: string; content: Value }
  /** An object that turns into this text wherever a string is needed. */
  | { $fixtrial: "stringable"; text: string }
  /** A regular expression that a call returned. */
  | { $fixtrial: "pattern"; text: string }
  /** An object with every member that the code asks for. The input's `given` decides what they hold. */
  | { $fixtrial: "stand-in"; name: string }
  /** As an argument, an error. As what is given for a stand-in's call or a `try`, it throws that error. */
  | { $fixtrial: "failure" }
  /** In a result: what lies too deep to be shown, or this many further items of a list. */
  | { $fixtrial: "cut"; more?: number }
  /** A new application of this framework, for a plug-in to attach itself to. It then answers the requests. */
  | { $fixtrial: "application"; framework: string }
  /** `folder` is the path of a small sample folder, made anew for each call. */
  | { $fixtrial: "undefined" | "callback" | "folder" | "element" | "request" | "response" | "request-path" };

export function asSpecial(value: Value | undefined): Special | undefined {
  return isRecord(value) && "$fixtrial" in value ? (value as Special) : undefined;
}

export function isRecord(value: unknown): value is { [key: string]: Value } {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export type CallStep =
  | { get: string }
  | { call: Value[] }
  | { construct: Value[] }
  /** Writes to the stream that the step before gave. */
  | { feed: Value }
  /** Shows a component in the page, with these properties. */
  | { render: Value };

export type Call = {
  kind: "call";
  /** A file from the package's folder, or `.` for the package's public entry. */
  module: string;
  /** Start from this top-level name of the module, or from a function that it handed to a stand-in. */
  unexported?: string;
  /** For browser code: the page to load it into, or null for an empty one. The answer is then that page's markup. */
  page?: { html: string | null };
  /** Global names that the module's host would define, and that get stand-ins. */
  globals?: string[];
  /** The module is a test file, and this is the test to run. An empty name lists its tests. */
  test?: string;
  steps: CallStep[];
  env?: Record<string, Value>;
};

export type Request = {
  kind: "http";
  method: string;
  /** Decoded segments. A slash inside one is sent encoded. */
  path: Value[];
  query: Record<string, Value>;
  headers: Record<string, Value>;
  cookies: Record<string, Value>;
  encoding: "none" | "json" | "form" | "multipart" | "text";
  body: Value;
  /** For a library's middleware or an exported application: the call that gives the handler. */
  mount?: Call;
};

/** The first `fixed` words name the program, and the rest are its arguments. */
export type Run = { kind: "run"; fixed?: number; argv: Value[]; env: Record<string, Value>; input?: Value };

/** One use of the program under test. */
export type Action = (Request | Call | Run) & Circumstances;

/** What surrounds an action. Both revisions get the same. */
export type Circumstances = {
  peer?: Peer;
  /** What stand-ins, variables and the page answer, by the name under which the code asks: `db.findOne().name`. */
  given?: Record<string, Value>;
  /** Files that exist meanwhile, by path. A path that ends in a slash is a folder. */
  files?: Record<string, Value>;
  /** Programs that have a stand-in meanwhile, with what was wrong with the real one. */
  programs?: Record<string, "failing" | "slow">;
};

/**
 * Who vouches for the certificate of the services that the program calls meanwhile: an authority that the machine
 * trusts, which is the default; one whose file the program has to be given; or nobody.
 */
export type Peer = "public" | "private" | "untrusted";

/** The name under which an input gives the result of one of the project's functions, which then does not run. */
export function leftOutName(name: string, file: string): string {
  return `${name}() in ${file}`;
}

export function functionsLeftOut({ given = {} }: Action): string[] {
  return Object.keys(given).filter((name) => name.includes(leftOutName("", "")));
}

/** Changes every string in a value, keys too. */
export function mapStrings(value: Value, change: (text: string, key: string) => string, key = ""): Value {
  if (typeof value === "string") return change(value, key);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change, key));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [change(name, ""), mapStrings(item, change, name)]),
  );
}

export function changesState({ method }: Pick<Request, "method">): boolean {
  return !/^(GET|HEAD|OPTIONS)$/.test(method);
}
