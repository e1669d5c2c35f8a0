import { existsSync, realpathSync } from "node:fs";
import { resolve, sep } from "node:path";
import type * as z from "zod";
import type { Repository } from "../git/repository.ts";
import { InputError } from "../model/errors.ts";
import type { Accounting, Settings } from "../trial/options.ts";

/** What the person who starts the server chooses, and no caller can: the repository, the isolation and the ledger. */
export interface Context extends Pick<Settings, "sandbox" | "progress">, Pick<Accounting, "fixer"> {
  repository: Repository;
  ledger?: string;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  runsProjectCode: boolean;
  input: Input;
  output: Output;
  /** The answer for a program, and the same for a model to read. */
  call(input: z.output<Input>, context: Context): Promise<{ data: z.output<Output>; text: string }>;
}

/** An agent that is confined to the repository must not read the rest of the machine through this server. */
export function fileIn({ root }: Repository, path: string | undefined): string | undefined {
  if (path === undefined) return undefined;
  const file = resolve(root, path);
  if (existsSync(file) && realpathSync(file).startsWith(realpathSync(root) + sep)) return file;
  throw new InputError(`There is no file ${path} in the repository. Give a path from its root, ${root}.`);
}
