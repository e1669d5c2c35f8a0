import type { Recipe, ServiceName } from "../../intake/recipe.ts";
import type { OraclePlan, Target } from "../plan.ts";
import { variablesRead } from "../discover/environment.ts";
import { fieldsIn } from "../discover/fields.ts";
import type { Project } from "../discover/project.ts";
import { type Route, routesOf } from "../discover/routes.ts";

/** A part of `fixtrial.yml`. What only the user knows is written in capitals. */
export interface Suggestion {
  services?: ServiceName[];
  service?: Recipe;
  intended_changes?: string[];
  oracle?: { for?: string; security?: string; legitimate?: string; exposed?: string; files?: string[] };
}

const HANDLER_LINES = 20;

/** YAML on one line, which every view keeps intact. */
export function inlineYaml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineYaml).join(", ")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const pairs = Object.entries(value).map(
    ([key, item]) => `${/^\w+$/.test(key) ? key : inlineYaml(key)}: ${inlineYaml(item)}`,
  );
  return `{ ${pairs.join(", ")} }`;
}

export function addToConfig(suggestion: Suggestion): string {
  const parts = Object.entries(suggestion).map(([key, value]) => `\`${key}: ${inlineYaml(value)}\``);
  return `add ${parts.join(" and ")} to fixtrial.yml on the base branch`;
}

/** What a program's complaints say that it lacks. */
export function lackedBy(output: string, { project, recipe }: OraclePlan): Suggestion | undefined {
  const refused = /ECONNREFUSED|connection refused|could not connect/i.test(output);
  const services = [
    ...(refused && /\b5432\b|postgres/i.test(output) ? (["postgres"] as const) : []),
    ...(refused && /\b6379\b|redis/i.test(output) ? (["redis"] as const) : []),
  ];
  if (services.length > 0) return { services };
  if (!recipe.migrate && /relation \\?"[^"]+" does not exist|no such table/.test(output)) {
    const schema = [...project.data].find(([file, text]) => file.endsWith(".sql") && /create table/i.test(text))?.[0];
    return { service: { migrate: schema && /relation/.test(output) ? `psql -f ${schema}` : "COMMAND" } };
  }
  const variable = variablesRead(project.sources).find(
    ({ name }) =>
      !recipe.env?.[name] &&
      new RegExp(`(Error|[Mm]issing|[Ss]et)\\b.*\\b${name}\\b|\\b${name} (is|must)`).test(output),
  );
  return variable && { service: { env: { [variable.name]: "VALUE" } } };
}

/** The project's own login route, with the fields that its handler reads. */
export function loginFor(project: Project, routes = routesOf(project.sources).routes): Recipe["login"] {
  const route = routes.find(
    ({ path, methods }) =>
      /log-?in|sign-?in|session|token|auth/i.test(path) && (methods.length === 0 || methods.includes("POST")),
  );
  const names = route ? namesReadBy(route, "body", project) : [];
  const body = blanks(names.length > 0 ? names : ["username", "password"]);
  const code = [...project.sources.values()].join();
  const isForm = /urlencoded|request\.(form|POST)\b|FormValue/.test(code) && !/\bjson\(\)\)/.test(code);
  return { request: `POST ${route?.path ?? "/login"}`, ...(isForm ? { form: body } : { json: body }) };
}

/** A request to the route that stands nearest above the line, or above where its input enters. */
export function requestFor({ place, source = place, flow }: Target, project: Project): Recipe["requests"] {
  const routes = routesOf(project.sources).routes.filter(({ file }) => flow.files.includes(file));
  const route = routes.findLast(({ file, line }) => file === source.file && line <= source.line) ?? routes[0];
  if (!route) return undefined;
  const [method = "GET"] = route.methods;
  const query = new URLSearchParams(blanks(namesReadBy(route, "query", project))).toString();
  const path = route.path.replace(/:(\w+)/g, (_, name: string) => name.toUpperCase());
  const request = `${method} ${path}${query && `?${query}`}`;
  const names = method === "GET" ? [] : namesReadBy(route, "body", project);
  return [names.length > 0 ? { request, json: blanks(names) } : request];
}

/** A handler ends where the next route starts, or where its bracket closes. */
function namesReadBy({ file, line }: Route, wanted: "query" | "body", { sources }: Project): string[] {
  const code = sources.get(file) ?? "";
  const next = routesOf(new Map([[file, code]])).routes.find((route) => route.line > line)?.line ?? Infinity;
  const text = code
    .split("\n")
    .slice(line - 1, Math.min(line + HANDLER_LINES, next - 1))
    .join("\n");
  const [handler = ""] = text.split(`\n${/^[ \t]*/.exec(text)?.[0]}}`);
  return fieldsIn(handler).flatMap(({ name, place }) => (place === wanted ? [name] : []));
}

function blanks(names: string[]): Record<string, string> {
  return Object.fromEntries(names.map((name) => [name, name.toUpperCase()]));
}
