import { resolve } from "node:path";
import type { Command } from "commander";
import { InputError } from "../../model/errors.ts";
import { examples } from "../options.ts";
import { addViewOptions, showRecord, type ViewFlags } from "../trial-options.ts";

export function registerReport(program: Command): void {
  addViewOptions(program.command("report"))
    .description("show a stored record in any format; exits 0 whatever its verdict")
    .argument("<record>", "a record that verify wrote")
    .option("--key <file>", "refuse the record unless it is signed with this public key (PEM)")
    .addHelpText("after", examples("fixtrial report .fixtrial/records/7f3a09c1d2e4.json --format html > report.html"))
    .action(async (file: string, flags: ViewFlags & { key?: string }) => {
      const { readIntactRecord } = await import("../../record/store.ts");
      const record = readIntactRecord(file);
      if (flags.key !== undefined) {
        const { signatureFault } = await import("../../record/signature.ts");
        const fault = signatureFault(record, file, flags.key);
        if (fault) throw new InputError(`${fault} Check the key, or get the signed record again.`);
      }
      await showRecord(record, resolve(file), flags);
    });
}
