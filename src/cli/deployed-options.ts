import { type Command, InvalidArgumentError } from "commander";
import type { DeployedOptions } from "../matrix/deployed/check.ts";
import { InputError } from "../model/errors.ts";

/** What `matrix` and `verify` share. */
export function addDeployedOptions(command: Command): Command {
  return command
    .option("--url <url>", "a deployed build, which gets only the requests that the access policy declares")
    .option("--expect-build <id>", "the build that it must report")
    .option("--health <path>", "where it reports its build, when the policy does not say")
    .option("--allow-writes", "also send it the requests that change data")
    .option("--rate <number>", "requests a second (default: 20, or 5000 on this machine)", rate);
}

export function deployedOptionsOf(flags: Partial<DeployedOptions>): DeployedOptions | undefined {
  const { url, expectBuild, health, allowWrites, rate } = flags;
  if (url !== undefined) return { url, expectBuild, health, allowWrites, rate };
  if ((expectBuild ?? health ?? allowWrites ?? rate) === undefined) return undefined;
  throw new InputError("--expect-build, --health, --allow-writes and --rate are for a deployed build. Give its --url.");
}

function rate(text: string): number {
  if (!/^\d{1,6}(\.\d+)?$/.test(text) || Number(text) < 0.1)
    throw new InvalidArgumentError("Give a number from 0.1 up.");
  return Number(text);
}
