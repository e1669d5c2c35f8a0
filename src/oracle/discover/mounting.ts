import { asSpecial, type Call, type CallStep, type Value } from "../../model/action.ts";
import type { CallResult } from "../../model/agent.ts";
import { parseRequest } from "../../http/requests.ts";
import type { Input } from "../inputs/input.ts";
import { valueAt } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import { FOLDER, FOLDER_NAME } from "./arguments.ts";

const MOUNTED_PATHS = ["/sample.txt", "/folder", "/"];

/** Whether a call gave something that answers requests. */
export function isHandler({ callables }: CallResult, { scene }: Target): boolean {
  const returned = callables.find(({ steps }) => steps.length === 0);
  // A bound function shows no source, and may be one too.
  const takesExchange = /^[^(]*\(\s*_?req\w*\s*,\s*_?res/.test(returned?.source ?? "");
  const mayTakeIt = returned?.source === "" && Number(returned.arity) >= 2 && /\breq\b/.test(scene.code);
  return (
    takesExchange ||
    returned?.serves === "handler" ||
    mayTakeIt ||
    /^(scope|environ)$/.test(returned?.parameters?.[0]?.name ?? "")
  );
}

/** A call that takes a request is made for each request that the caller's own server gets. */
export function mounted(input: Input, settings: number, options: string[]): Input[] {
  const call = input.action as Call;
  const last = call.steps.length - 1;
  const verb = Object.keys(call.steps[last] ?? {})[0] ?? "";
  const given = (valueAt(call, { at: ["steps", last, verb], place: "argument", name: "" }) ?? []) as Value[];
  const folders = options.filter((name) => FOLDER_NAME.test(name) || name === "path");
  const takesRequest = given.some((value) => asSpecial(value)?.$fixtrial === "request");
  const length = Math.max(given.length, settings + 1);
  const values = Array.from({ length }, (_, index): Value => {
    const value = given[index] ?? { $fixtrial: "undefined" };
    if (index === settings && folders[0] && typeof value !== "string") return { [folders[0]]: FOLDER };
    if (typeof value !== "string") return value;
    return takesRequest ? { $fixtrial: "request-path" } : FOLDER;
  });
  const mount = { ...call, steps: call.steps.with(last, { [verb]: values } as CallStep) };
  return MOUNTED_PATHS.map((path) => ({
    ...input,
    standing: "guessed",
    origin: "mounted on a server",
    action: { ...parseRequest("GET", path), mount },
  }));
}
