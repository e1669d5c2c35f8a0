import type { Action, CallStep, Request } from "../../model/action.ts";

/** Inputs with one key enter the program at one place. */
export function keyOf(action: Action): string {
  if (action.kind === "http") return `${action.mount ? entryOf(action.mount) : ""} ${shapeOf(action)}`;
  return action.kind === "call" ? entryOf(action) : JSON.stringify(action.argv.slice(0, action.fixed));
}

/** Requests of one shape go to one handler, as far as can be told from outside. */
export function shapeOf({ method, path }: Request): string {
  return `${method} ${path.length} ${path
    .slice(0, path.length > 2 ? -1 : 2)
    .map(String)
    .join("/")
    .replace(/[^/]*\d[^/]*\d[^/]*|\b\d+\b/g, "*")}`;
}

/** Which function a chain leads to, whatever the arguments on the way. */
export function functionAt(steps: CallStep[]): string {
  return steps.map((step) => ("get" in step ? step.get : "()")).join();
}

function entryOf(action: Action): string {
  return action.kind === "call"
    ? `${action.module} ${action.test ?? action.unexported} ${functionAt(action.steps)}`
    : "";
}
