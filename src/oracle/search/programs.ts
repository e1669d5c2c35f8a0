import type { Circumstances } from "../../model/action.ts";
import { eventsOf, type Trace } from "../../model/trace.ts";

const INTERPRETER = /^(sh|bash|dash|node|python[\d.]*|env|cd|echo|test)$/;

export function programFails(trace: Trace): boolean {
  return eventsOf(trace, "exit").some(({ failed }) => failed);
}

/** The programs that an action started, where one of them failed or did not end in time. */
export function troubledPrograms(trace: Trace): NonNullable<Circumstances["programs"]> {
  const [started, ended] = [eventsOf(trace, "spawn"), eventsOf(trace, "exit")];
  const trouble = started.length > ended.length ? "slow" : programFails(trace) ? "failing" : undefined;
  const names = started
    .map(({ argv }) => programIn(argv))
    .filter((name) => /^\w[\w.+-]*$/.test(name) && !INTERPRETER.test(name));
  return Object.fromEntries(trouble ? names.map((name) => [name, trouble]) : []);
}

/** The first word of the command, or of the script that a shell is given. */
function programIn([first = "", option, script = ""]: string[]): string {
  return (option === "-c" ? script : first).trim().split(/\s/)[0] ?? "";
}
