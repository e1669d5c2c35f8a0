import type { Language } from "../../model/language.ts";
import { node } from "./node.ts";
import { python } from "./python.ts";
import type { Runtime } from "./runtime.ts";

const RUNTIMES: Partial<Record<Language, Runtime>> = { javascript: node, python };

export function runtimeFor(language: Language | undefined): Runtime | undefined {
  return language && RUNTIMES[language];
}
