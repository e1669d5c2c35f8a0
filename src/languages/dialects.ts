import type { Snapshot } from "../model/fix.ts";
import type { Language } from "../model/language.ts";
import type { Framework, Phrases } from "./dialect.ts";
import * as javascript from "./javascript/dialect.ts";
import * as python from "./python/dialect.ts";

/** For the languages that tests are written in: the framework that a package of base uses, with its dialect. */
export const FRAMEWORKS: Partial<Record<Language, (base: Snapshot, directory: string) => Promise<Framework>>> = {
  javascript: javascript.frameworkOf,
  python: python.frameworkOf,
};

export const PHRASES: Partial<Record<Language, Phrases>> = { javascript: javascript.PHRASES, python: python.PHRASES };

export const NO_DIALECT = "tests are written for JavaScript, TypeScript and Python only.";
