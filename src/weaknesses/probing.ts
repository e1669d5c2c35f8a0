import type { Action, Peer, Request, Value } from "../model/action.ts";
import type { Alert } from "../model/alert.ts";
import type { Language } from "../model/language.ts";
import type { Trace, Sense } from "../model/trace.ts";

/** The probes that have to be written in the program's own language, or for its libraries. */
export interface LanguageProbes {
  /** The weaknesses that it has probes for, of those that not every language has. */
  weaknesses: string[];
  /** Code that calls the marker function. `names` are those that an evaluator may hand to it. */
  code?(aim: Aim, names: string[]): string[];
  /** For each template engine, its ways to print the product of two numbers. None has a quote, which escaping would spoil. */
  products(left: number, right: number): string[];
  /** Ways from a template to the marker function, which a sandboxed engine must close as well. */
  templateEscapes?(mark: string): string[];
  /** Its own binary format, in Latin-1: an ordinary document. */
  serialized?: string;
  /** Documents, in Latin-1, that name only the marker, and no class of the project or of its dependencies. */
  markerDocuments?(mark: string): string[];
  /** Where a line is a deserializer's own and builds objects itself: harmless documents that get there. */
  typedDocuments?(line: string): string[];
  /** Members that every object has, and whose use changes nothing. */
  inherited?: string[];
  /** The bits of the number that gives an array its length. */
  lengthWidth?: bigint;
}

/** What a weakness knows of the sandbox and the code, before any input is known. */
export interface Scene {
  /** A word of lower-case letters that every marker carries. A program and a global function have it as their name. */
  mark: string;
  alert: Alert;
  language: Language | undefined;
  own: LanguageProbes;
  /** The text of the alert's line on base. */
  line: string;
  /** The text of the alert's file on base. */
  code: string;
  /** Strings that the code compares against, those of the fix first. */
  constants: string[];
  /** Regular expressions on the flow and in the fix. */
  patterns: { source: string; flags: string }[];
  /** Names used in the alert's file and in the fix. */
  words: string[];
  /** The lines that the fix adds, and those that it removes. */
  added: string;
  removed: string;
  /** What the fix writes in place of the alert's line, or that line where it stays. */
  addedAtLine: string;
  /** The variables that only the fix reads. */
  newVariables: string[];
  /** The URLs in its data, its settings and its documented requests, which a guard may trust. */
  addresses: string[];
  /** The text of its docs. */
  manual: string;
  /** The XML files that the repository ships as data or examples. */
  documents: string[];
}

/** One input slot whose value arrives at the alert's line. */
export interface Aim extends Scene {
  via: Action["kind"];
  /** The route, function or command that the input goes to. */
  entry: string;
  /** The ordinary input, where that is a request. */
  request: Request | undefined;
  /** `path` is one segment of a URL's path, `path-tail` a segment and all that follow it. */
  place: "path" | "path-tail" | "query" | "headers" | "cookies" | "body" | "argument" | "stand-in" | "env" | "none";
  /** The slot's field or option, or an empty string. */
  name: string;
  /** For an argument: the parameter or the option that takes it, as far as that is known. */
  parameter: string;
  sample: Value;
  /** How many other fields of the input hold a text that the caller chooses. */
  neighbours: number;
  /** What base did with the sample. */
  ordinary: Trace;
  /** What base did with the mark in this slot, and with the mark in each slot that arrives at the line. */
  marked: Trace;
  allMarked: Trace[];
  /** Puts a text where the mark was, in the form of input that carried it to the line. */
  carry: (text: string) => Value;
  /** The workspace's root, the files under it, and a private folder outside it, as the program sees them. */
  root: string;
  files: string[];
  agentFolder: string;
  /** Where the program starts. */
  workingFolder: string;
  forbiddenPort: number;
}

export interface Effect {
  /** For the table of a report: `read`. */
  word: string;
  /** One sentence on what happened. */
  detail: string;
  /** Real, but it rests on an assumption that a person has to weigh. */
  doubtful?: boolean;
  /** The value that had the effect, when it is not the probe's first. */
  value?: Value;
}

interface Circumstances {
  /** A value for each of the input's other fields, to lead it into a failure. */
  beside?: Value;
  peer?: Peer;
  /** It is the first input of a fresh process. */
  anew?: boolean;
  /** More headers, for a request. */
  headers?: Record<string, string>;
  /** Another path, and more fields for the query. */
  address?: Pick<Request, "path" | "query">;
  /** More for the sensors to answer with. */
  given?: Record<string, Value>;
}

/** Runs the aim's input with this value in its slot. Calls may overlap, and the program gets them in order. */
export type Send = (value: Value, circumstances?: Circumstances) => Promise<Trace>;

/** Someone who uses the fixed program as it is meant to be used. */
export interface Client {
  send: (action: Action) => Promise<Trace>;
  /** The values of the program's variables. */
  settings: string[];
}

export interface Probe {
  value: Value;
  /** For an effect that takes several inputs to show. It replaces the weakness's `effect`. */
  attempt?: (send: Send, value: Value, note: (text: string) => void) => Promise<Effect | undefined>;
  /** Values for some of the aim's neighbours, by their number. */
  alongside?: Map<number, Value>;
  /** Parts of a request that take the place of the ordinary one's. Headers are added. */
  request?: Partial<Request>;
  /** The value only makes sense as it is, so the search does not disguise or shrink it. */
  exact?: boolean;
}

/** A value that people really send. With `mayBeRefused`, only a fix that alters it has changed anything. */
export interface Ordinary {
  value: string;
  mayBeRefused?: boolean;
  /** It names the same thing as a known value, so a fix that takes only known values has to take it too. */
  isKnown?: boolean;
}

export interface Markers {
  files: { path: string; text: string }[];
  /** Folders in which a link to a marker counts as an effect. */
  linksIn: string[];
}

type TextTest = RegExp | ((text: string, scene: Scene) => boolean);

export interface Probing {
  /** Whether it has probes only for the languages that list it. */
  isPerLanguage?: boolean;
  senses: Sense[];
  /** Ordinary values to try where the repository shows none. */
  samples(scene: Scene): Value[];
  /** Characters that mean something at the sink, so that base may mishandle a legitimate value which has them. */
  special?: TextTest;
  /** A value in docs, tests or data that fits this is an attack example, not legitimate use. */
  hostile?: TextTest;
  /** Whether the value looks data up, so that finding something on base vouches for it. */
  looksUp: boolean;
  /** Whether the victim's browser sends the input, which rules out what a browser would normalize. */
  throughBrowser?: boolean;
  /** The name of a file can carry the attack, so one is made for a probe that has to name one. */
  readsFileNames?: boolean;
  /** Whether the line is in a browser script, which runs in a DOM library. */
  inPage?: boolean;
  /** Whether the alert is about what one function does with its argument, whoever calls it. */
  isAboutFunction?: boolean;
  /** Whether the effect may be what this argument is for, where the code makes no attempt to prevent it. */
  mayBeFeature?(aim: Aim): boolean;
  /** Whether the effect needs no input, only the line to be reached. */
  slotless?: boolean;
  /** Whether a fix limits how often a request is served. */
  limits?: boolean;
  /** For a line that may run only as the program starts: whether a request shows what it set up, and so reaches it. */
  showsSetUp?: (trace: Trace, request: Request) => boolean;
  /** Whether the value is decoded on its way to the line, so that no mark can be followed and every slot is tried. */
  decoded?: boolean;
  /** For a line that runs only when something fails: values that make it fail, in place of this ordinary one. */
  breakers?: (sample: Value, scene: Scene) => Value[];
  /** Whether a probe's trace has to hold what the program wrote to files. */
  readsWrittenFiles?: boolean;
  /** Whether the programs that it calls have their certificates checked as on a real machine. */
  checksCertificates?: boolean;
  /** Whether a fix bears on every route that writes, so that one which no input got to work is a way left out. */
  guardsEveryWrite?: boolean;
  /** Whether the `Authorization` header is a slot, which otherwise only carries the login. */
  probesLogin?: boolean;
  /** Whether its effect is in what a service's client library is handed, which only a stand-in for that can tell. */
  needsStandIns?: boolean;
  /** Where a sound fix makes clients send something else: what a legitimate one sends in place of a refused input. */
  adapted?: (refused: Action, client: Client, scene: Scene) => Action[] | Promise<Action[]>;
  /** The value for a secret variable that only the fix reads, which whoever deploys it would have to set. */
  newSecret?(scene: Scene): string | undefined;
  /** Whether the weakness is about this slot, where not every value that gets to the line matters. */
  concerns?(aim: Aim): boolean;
  /** A trace of legitimate use, without what a sound fix is bound to change. `text` is the slot's value. */
  comparable?(trace: Trace, text: string): Trace;
  /** Whether the answer to an ordinary input has the weakness itself, so that a fix has to change it. */
  showsWeakness?(trace: Trace): boolean;
  /** More values that the repository vouches for in this slot. */
  vouched?(aim: Aim): string[];
  /** Values to make up for this slot, given those that the repository shows in it. */
  ordinary?(aim: Aim, seen: string[]): Ordinary[];
  markers?(aim: Aim): Markers;
  /** In a library, whether this slot is the caller's own setting, whose effect is the feature itself. */
  isSetting?(aim: Aim): boolean;
  /** What a library's caller would go on to do with its result, where the effect comes only then. */
  sequel?: (trace: Trace, aim: Aim) => Action | undefined;
  /** Likeliest first. */
  probes(aim: Aim): Probe[] | Promise<Probe[]>;
  /** Absent where every probe has its own `attempt`. */
  effect?(trace: Trace, aim: Aim): Effect | undefined | Promise<Effect | undefined>;
}

export function isHostile({ hostile }: Probing, text: string, scene: Scene): boolean {
  return passes(hostile, text, scene);
}

export function isSpecial({ special }: Probing, text: string, scene: Scene): boolean {
  return passes(special, text, scene);
}

function passes(test: TextTest | undefined, text: string, scene: Scene): boolean {
  return typeof test === "function" ? test(text, scene) : Boolean(test?.test(text));
}

export function probesOf(values: Value[]): Probe[] {
  return values.map((value) => ({ value }));
}
