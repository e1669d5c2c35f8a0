import type { Request } from "../../model/action.ts";
import type { Place } from "../../model/alert.ts";
import type { SensorEvent } from "../../model/trace.ts";
import { distinct } from "../../weaknesses/grammar/text.ts";
import { quotedStrings } from "../../syntax/literals.ts";
import type { Target } from "../plan.ts";
import type { Texts } from "./texts.ts";

/** A path as source code writes it. Only a request shows which prefix and method it really has. */
export interface Route {
  file: string;
  line: number;
  /** Empty when the code does not say. */
  methods: string[];
  /** Parameters are written `:name`. */
  path: string;
  /** The running framework gave it, so its prefix and methods need not be found out. */
  isWhole?: true;
}

export interface Routes {
  routes: Route[];
  /** What routers are mounted under, alone and in pairs. */
  prefixes: string[];
  /** The paths are made up, for a handler that is mounted alone. */
  isAlone?: true;
}

type ToldRoute = Extract<SensorEvent, { type: "route" }>;

const VERB = "get|post|put|patch|delete";
const VERB_BEFORE = new RegExp(`(?:[.@](${VERB})(?:Mapping)?(?:<[^(]*>)?\\(\\s*(?:(?:value|path)\\s*=\\s*)?)$`, "i");
const VERB_NEAR = new RegExp(`['"](${VERB})['"]|Method(${VERB})\\b`, "gi");
const MOUNT_BEFORE =
  /(\.(use|mount|route|basePath|group|prefix|setGlobalPrefix|PathPrefix)\(|prefix['"]?\s*[:=]|@(Controller|RequestMapping)\(|(BASE|PREFIX|ROOT)\w*\s*=)\s*$/i;
/** Decorators and Django leave out the leading slash. */
const BARE_BEFORE = /(@(Get|Post|Put|Patch|Delete|Controller)\(|\b(re_)?path\(|setGlobalPrefix\()\s*$/;
const FILE_BEFORE = /(require|import|from|join|resolve|redirect|fetch|URL|split|open)\s*\(?[^()\n]*$/;
const ROUTE_PATTERN = /[=(,[]\s*\/\^((?:\\\/[^\s]+?))\$?\/[a-z]*[.,;)\s]/g;
const MAX_PREFIXES = 40;

/**
 * The routes that the running framework told of, each at the place in the source that is likeliest to be its own, then
 * the paths in the source that it did not. A handler that is mounted `alone` also gets those of a served folder.
 */
export function routesOf(sources: Texts, told: ToldRoute[] = [], alone?: Place): Routes {
  const written = writtenRoutes(sources);
  const isPartOf = (whole: Route, { path, methods }: Route): boolean =>
    whole.path.replace(/\/$/, "").endsWith(path.replace(/\/$/, "")) &&
    (methods.length === 0 || whole.methods.length === 0 || methods.some((method) => whole.methods.includes(method)));
  const whole = distinct(told).flatMap(({ methods, path, file, handler }): Route[] => {
    const route = { methods, path: normalized(path), file: "", line: 1, isWhole: true as const };
    const [own, code = ""] = [...sources].find(([name]) => file?.endsWith(`/${name}`)) ?? [];
    const line =
      code
        .split("\n")
        .findIndex((text) =>
          new RegExp(`\\b(def|class|func( \\(.*\\))?) ${handler?.replace(/\W/g, "")}\\b`).test(text),
        ) + 1;
    if (own && line > 0) return [{ ...route, file: own, line }];
    // The framework's own pages, such as its documentation, are nowhere in the source.
    const places = file && !own ? [] : written.routes.filter((part) => isPartOf(route, part));
    const longest = Math.max(...places.map((part) => part.path.length));
    return places.length === 0
      ? [route]
      : places.filter((part) => part.path.length === longest).map(({ file, line }) => ({ ...route, file, line }));
  });
  const others = written.routes.filter((part) => !whole.some((route) => isPartOf(route, part)));
  if (!alone) return { routes: [...whole, ...others], prefixes: written.prefixes };
  const anyPath = ["/:name", "/"].map((path) => ({ ...alone, methods: [], path, isWhole: true as const }));
  return { routes: [...anyPath, ...others.filter(({ file }) => file === alone.file)], prefixes: [""], isAlone: true };
}

/** The routes that are written last before the line, or before a call that leads to it. */
export function leadingTo({ place, source = place, flow }: Target, routes: Route[]): Route[] {
  const above = [source, place, ...flow.calls].flatMap(({ file, line }) => {
    const before = routes.filter((route) => route.file === file && route.line <= line);
    const known = before.some(({ isWhole }) => isWhole) ? before.filter(({ isWhole }) => isWhole) : before;
    const last = Math.max(...known.map((route) => route.line));
    return known.filter((route) => route.line === last);
  });
  return [...new Set(above)];
}

/** The routes in the files that lead to a line, nearest first. */
export function byDistance({ place, source = place, flow }: Target, routes: Route[]): Route[] {
  const distance = ({ file, line }: Route): number => {
    const above = (anchor: Place): number =>
      file === anchor.file && line <= anchor.line ? anchor.line - line : Infinity;
    return Math.min(
      above(source),
      above(place) + 1,
      ...flow.calls.map((call) => above(call) + 2),
      1000 * (flow.files.indexOf(file) + 1),
    );
  };
  return routes.filter(({ file }) => flow.files.includes(file)).sort((a, b) => distance(a) - distance(b));
}

/** Whether a request's path ends as the route's does. */
export function fits({ path }: Route, request: Request): boolean {
  const sent = request.path.filter(Boolean).reverse();
  return path
    .split("/")
    .filter(Boolean)
    .reverse()
    .every((segment, index) => segment.startsWith(":") || segment === sent[index]);
}

/** Reads text and knows no framework, so it lists too much and lets the service sort it out. */
function writtenRoutes(sources: Texts): Routes {
  const routes: Route[] = [];
  const mounts: string[] = [];
  for (const [file, code] of sources) {
    const lineAt = (index: number): number => code.slice(0, index).split("\n").length;
    const methodsNear = (index: number): string[] =>
      [...code.slice(Math.max(0, index - 90), index + 160).matchAll(VERB_NEAR)].map(
        (match) => match[1] ?? match[2] ?? "",
      );
    const add = (index: number, methods: string[], path: string): void =>
      void routes.push({
        file,
        line: lineAt(index),
        methods: distinct(methods.map((method) => method.toUpperCase())),
        path: normalized(path),
      });

    for (const { text, index } of quotedStrings(code)) {
      const before = code.slice(Math.max(0, index - 80), index);
      const [, spelled, path] = /^(?:([A-Z]{3,6}) )?(\^?\/(?!\/)\S*)$/.exec(text) ?? [];
      const written = path ?? (BARE_BEFORE.test(before) && !/\s/.test(text) ? `/${text}` : undefined);
      if (written === undefined || (FILE_BEFORE.test(before) && !VERB_BEFORE.test(before))) continue;
      if (MOUNT_BEFORE.test(before) || /^\S+\s*include\(/.test(code.slice(index, index + 80)))
        mounts.push(normalized(written).replace(/\/$/, ""));
      const verb = spelled ?? VERB_BEFORE.exec(before)?.[1];
      // A path that ends in a slash and has no verb is often matched as a prefix, with a name after it.
      if (!verb && /\w\/$/.test(written)) add(index, methodsNear(index), `${written}:name`);
      add(index, verb ? [verb] : methodsNear(index), written);
    }
    for (const { 1: pattern = "", index } of code.matchAll(ROUTE_PATTERN)) add(index, methodsNear(index), pattern);
    for (const { 1: verb = "", index } of code.matchAll(new RegExp(`@(${VERB})(?:Mapping)?(?:\\(\\)|\\s)`, "gi")))
      add(index, [verb], "/");
  }
  const single = distinct(mounts.filter(Boolean));
  const pairs = single.flatMap((outer) => single.filter((inner) => inner !== outer).map((inner) => outer + inner));
  return { routes, prefixes: ["", ...single, ...pairs].slice(0, MAX_PREFIXES + single.length) };
}

/** Every framework's way to write a parameter, as `:name`. */
function normalized(path: string): string {
  return path
    .replace(/^\/?\^\/?|\$$|\\/g, (match) => (match.includes("^") ? "/" : ""))
    .replace(/\(\?P?<(\w+)>[^)]*\)/g, ":$1")
    .replace(/:(\w+)(\([^)]*\)|\{[^}]*\})?[?*+]?/g, ":$1")
    .replace(
      /<(?:\w+:)?(\w+)>|\$?\{\*?(\w+)[^}]*\}|\*(\w+)/g,
      (_, ...names: string[]) => `:${names[0] ?? names[1] ?? names[2]}`,
    )
    .replace(/\([^)]*\)|\.?\*+/g, ":name")
    .replace(/\/\?$|\?.*/, "")
    .replace(/\/\/+/g, "/");
}
