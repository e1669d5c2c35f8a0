import { distinct } from "../../weaknesses/grammar/text.ts";
import { quotedStrings } from "../../syntax/literals.ts";
import type { Texts } from "./texts.ts";
import type { Project } from "./project.ts";

const READ =
  /(?:process\.env\.|process\.env\[['"]|environ(?:\[|\.get\()['"]|[gG]etenv\(['"])([A-Z][A-Z\d_]*)(['"]\]?)?(\s*(?:\|\||\?\?|(?<=['"]\s*),|\),(?= ?")|\)? or )\s*(?!['"]{2}))?/g;
const SECRET = /SECRET|KEY|TOKEN|PASSWORD|SALT/;
/** Names the file of a certificate authority to trust. */
export const AUTHORITY_SETTING = /(^|_)(CA|CACERT|CAFILE|CERT_?(FILE|PATH|BUNDLE))(_|$)/;
const MACHINE = /^(PORT|HOST|PATH|HOME|NODE_\w+|CI|DEBUG|TZ|TMPDIR|PYTHON\w*)$/;

/** The variables that the code reads, and whether it has a value to fall back on. */
export function variablesRead(sources: Texts): { name: string; optional: boolean }[] {
  const read = [...sources.values()].flatMap((text) =>
    [...text.matchAll(READ)].map(({ 1: name = "", 3: fallback }) => ({ name, optional: Boolean(fallback) })),
  );
  return distinct(read).filter(({ name }) => !MACHINE.test(name));
}

/**
 * Values for the variables that the project needs, from its tests, its example files and its docs. A variable with a
 * default keeps it, since the default names the shipped data, unless it is a secret that recorded logins depend on.
 */
export function environmentFor(project: Project, recorded: Record<string, string>): Record<string, string> {
  const assigned = (texts: Iterable<string>, pattern: RegExp): [string, string][] =>
    [...texts].flatMap((text) =>
      [...text.matchAll(pattern)].map(({ 1: name = "", 2: value = "" }): [string, string] => [
        name,
        quotedStrings(value)[0]?.text ?? value,
      ]),
    );
  const examples = [...project.data].filter(([file]) => /(^|\/)\.env/.test(file)).map(([, text]) => text);
  const known = new Map([
    ...assigned([...project.docs.values(), ...examples], /\b([A-Z][A-Z\d_]+)=("[^"\n]*"|'[^'\n]*'|[^\s<$`]+)/g),
    ...assigned(
      project.tests.values(),
      /(?:env\.|environ\[['"])([A-Z][A-Z\d_]+)(?:['"]\])?\s*=\s*("[^"\n]*"|'[^'\n]*')/g,
    ),
    ...Object.entries(recorded).filter(([, value]) => !value.startsWith("/tmp/")),
  ]);
  // What a documented request presents is the one token that the docs' examples can work with.
  const credential = /(?:Bearer|(?:Key|Token):) ([\w.-]{4,})['"`]/.exec([...project.docs.values()].join("\n"))?.[1];
  const values = variablesRead(project.sources).flatMap(({ name, optional }): [string, string][] => {
    if (AUTHORITY_SETTING.test(name)) return [];
    if (optional) return SECRET.test(name) && recorded[name] ? [[name, recorded[name]]] : [];
    const value =
      known.get(name) ??
      (SECRET.test(name) && !/FILE|PATH|DIR/.test(name)
        ? (/TOKEN|KEY/.test(name) && !/SECRET/.test(name) && credential) || "a-made-up-secret-of-32-characters"
        : undefined);
    return value === undefined ? [] : [[name, value]];
  });
  return Object.fromEntries(values);
}
