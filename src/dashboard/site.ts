import { DIMENSIONS, keyOf } from "../canary/report/dimensions.ts";
import { stageReached, STAGES } from "../canary/report/funnel.ts";
import type { Evidence, Member } from "../canary/report/members.ts";
import { assess, type Assessment } from "../canary/report/report.ts";
import { failureClassOf, type Tracked } from "../ledger/tracked.ts";
import { type Query, searchOf } from "./route.ts";

/** The ledger at one moment, with what every page needs worked out once. */
export class Site {
  readonly #assessments = new Map<boolean, Assessment & { members: Member[] }>();
  readonly #byId: Map<string, Tracked>;
  #selection: { search: string; members: Member[] } | undefined;

  constructor(
    readonly evidence: Evidence,
    readonly synthetic: boolean,
  ) {
    this.#byId = new Map(evidence.attempts.map((tracked) => [tracked.attempt.attempt_id, tracked]));
  }

  assessment({ scope }: Query): Assessment & { members: Member[] } {
    const all = scope === "all";
    const assessment = this.#assessments.get(all) ?? assess(this.evidence, all);
    this.#assessments.set(all, assessment);
    return assessment;
  }

  attempt({ id = "" }: Query): Tracked | undefined {
    return this.#byId.get(id);
  }

  /** The latest selection is kept, because a long list is asked for page after page. */
  select(query: Query): Member[] {
    const search = searchOf({ ...query, from: undefined });
    if (this.#selection?.search === search) return this.#selection.members;
    const { members, window_days } = this.assessment(query);
    const dimensions = DIMENSIONS.filter((dimension) => query[dimension] !== undefined);
    const stage = STAGES.findIndex((name) => name === query.stage);
    const selected = members.filter(
      (member) =>
        dimensions.every((dimension) => keyOf(member, dimension) === query[dimension]) &&
        (stage <= 0 || STAGES.indexOf(stageReached(member.tracked, window_days)) >= stage) &&
        (query.failure_class === undefined ||
          (member.tracked && failureClassOf(member.tracked) === query.failure_class)),
    );
    this.#selection = { search, members: selected };
    return selected;
  }
}
