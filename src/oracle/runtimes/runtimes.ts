import type { Language } from "../../model/language.ts";
import { node } from "./node.ts";
import type { Runtime } from "./runtime.ts";

const RUNTIMES: Partial<Record<Language, Runtime>> = { javascript: node };

export function runtimeFor(language: Language | undefined): Runtime | undefined {
  return language && RUNTIMES[language];
}
