// A regression test for the cells of an access policy that failed on either revision.
import { Reading } from "../matrix/checks/reading.ts";
import { attempt, NoAnswer } from "../matrix/message.ts";
import type { Policy } from "../matrix/policy/schema.ts";
import { inPlayingOrder, rehearse } from "../matrix/rehearsal.ts";
import { secretsFor } from "../matrix/transcript.ts";
import type { Alert } from "../model/alert.ts";
import type { EmittedTest } from "../model/emitted-test.ts";
import type { Cell } from "../model/matrix.ts";
import type { OracleObservation } from "../model/oracle.ts";
import { valueAt } from "../model/json.ts";
import { counted } from "../model/wording.ts";
import { type CellTest, composeCells } from "../oracle/emit/cells.ts";
import { type Draft, type EmitRequest, emitDraft } from "../oracle/emit/emit.ts";
import { Transcript } from "../oracle/emit/transcript.ts";
import { guards, ROLES } from "../oracle/emit/test-rows.ts";
import type { TrialContext } from "./context.ts";
import { onRevision } from "./matrix-sandbox.ts";

export interface CheckedPolicy {
  policy: Policy;
  cells: Cell[];
}

/** `checked` is absent when the policy did not run. */
export async function emitMatrixTest(
  alert: Alert,
  seen: OracleObservation | null,
  checked: CheckedPolicy | undefined,
  request: EmitRequest & Pick<TrialContext, "fix" | "sandbox">,
): Promise<EmittedTest> {
  const transcripts = { base: new Transcript(), head: new Transcript() };
  const named = Object.entries(checked ? secretsFor(checked.policy) : {});
  const secrets = Object.fromEntries(named.flatMap(([name, value]) => (value ? [[name, value] as const] : [])));
  const emitted = await emitDraft(
    alert,
    { ...request, transcripts },
    async (stageNow, program): Promise<Draft<CellTest> | string> => {
      const rows = ROLES.flatMap((role) => seen?.[role].map((row) => ({ role, row })) ?? []);
      if (!checked || !guards(rows)) return `no cell of an access policy failed. ${seen?.gaps[0]?.reason ?? ""}`.trim();
      const { policy } = checked;
      const byCell = new Map(rows.map((each) => [valueAt(each.row.replay, "cell"), each]));
      const chosen = checked.cells.filter(({ name }) => byCell.has(name));
      const cells = inPlayingOrder(policy, chosen);
      const played = await attempt(() =>
        onRevision(program, request, { witness: transcripts.base }, (send) => rehearse(policy, cells, send)),
      );
      if (played instanceof NoAnswer) return `${played.message}.`;

      const cases = [...played.cells].flatMap(([name, moves]) => {
        const row = byCell.get(name);
        return row ? { ...row, moves } : [];
      });
      if (!guards(cases)) return "the cells that failed are about the audit log, or did not repeat.";
      const stage = stageNow();
      const compose: Draft<CellTest>["compose"] = (kept) => composeCells(played.setup, kept, secrets, stage);
      const { setup, tests } = compose(cases);
      const written = new Reading([...setup, ...tests.flatMap(({ body }) => body)].join("\n"));
      const [exposed] = Object.entries(secrets).find(([, secret]) => written.mentions(secret)) ?? [];
      if (exposed) return `a request carries ${exposed} in an encoded form, which the test would give away.`;
      const audits = chosen.length - cells.length;
      return {
        cases,
        compose,
        secrets,
        remarks: [
          ...(Object.keys(secrets).length > 0
            ? [`It needs ${Object.keys(secrets).join(", ")} in its environment.`]
            : []),
          ...(audits > 0 ? [`It leaves ${counted(audits, "cell")} of the audit log to fixtrial matrix.`] : []),
        ],
      };
    },
  );
  // The note may quote what a failing test printed.
  const note = Object.entries(secrets).reduce(
    (text, [name, secret]) => text.replaceAll(secret, `$${name}`),
    emitted.note,
  );
  return { ...emitted, note };
}
