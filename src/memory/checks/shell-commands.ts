// "Never build a shell command from input", and "give subprocesses a list of arguments".
import { sinksOf } from "../../languages/sinks.ts";
import { counted } from "../../model/wording.ts";
import { isUnguarded, placeOf, useAt } from "../../review/conventions/coverage.ts";
import { sinksIn } from "../../review/flow/sinks.ts";
import { all } from "../../syntax/outline.ts";
import { literalValue } from "../../syntax/literals.ts";
import { commandInjection } from "../../weaknesses/command-injection.ts";
import { FORBIDS } from "../facts/clauses.ts";
import { blankSurvey, type Check, placeIn } from "./check.ts";

const COMMANDS = /\bshell\b(?! *[=:])|subprocess|child.process|\binto .*\bcommands\b/i;
const BUILDS = /\b(build|concatenat|interpolat)|\b(user|untrusted) (data|input)/i;
const LISTS = /\b(lists?|arrays?)\b.{0,12}\barg|\barg\w* (lists?|arrays?)\b/i;
/** The calls and options that hand a command to a shell. */
const THROUGH_SHELL =
  /^[\w.]*\b(exec(Sync|Async|Promise)?|system|popen|get(status)?output|\w+_shell)\(|\bshell\s*[:=]\s*(?![fF]alse)\S|(sh|cmd(\.exe)?)["'],[\s[]*["'][-/]c["']/;

export const shellCommands: Check = {
  covers: /injection/i,
  survey({ text, own: { sources, isAllParsed }, branch }) {
    if (!COMMANDS.test(text) || !(LISTS.test(text) || (FORBIDS.test(text) && BUILDS.test(text)))) return undefined;
    const survey = blankSurvey();
    for (const source of sources) {
      const sinks = sinksOf(commandInjection, source.language);
      const calls = all(source, "calls").filter(({ callee }) =>
        sinks.some((sink) => sink.kind === "call" && sink.callee.test(callee)),
      );
      for (const call of calls) {
        const [command, ...rest] = call.arguments;
        const isFixed =
          command &&
          typeof literalValue(command, () => undefined) === "string" &&
          rest.every((options) => /^(\{|\w+=)/.test(options.text()));
        const site = sinksIn(source, commandInjection).find(({ start }) => start === call.start);
        const use = site && useAt(branch.codebase, site);
        const inflow = use?.inflows.find(isUnguarded);
        if (!THROUGH_SHELL.test(call.node.text()) || (isFixed && !LISTS.test(text)))
          survey.followed.push(placeIn(source, call));
        else if (use && inflow)
          survey.breaches.push({
            ...placeOf(use),
            detail: "input is written into a shell command",
            input: inflow.origin,
            weakness: commandInjection,
          });
        else survey.unclear.push(placeIn(source, call));
      }
    }
    const support = `None of ${counted(sources.length, "source file")} builds a command for a shell.`;
    return { ...survey, support: isAllParsed ? support : undefined };
  },
};
