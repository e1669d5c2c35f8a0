import { InputError } from "../model/errors.ts";
import type { Agent } from "./agents/agent.ts";
import { tokensIn, totalOf, type Usage } from "./usage.ts";

export interface SpendingLimits {
  /** US dollars, for all rounds and repetitions together. */
  maxCost?: number;
  /** Input and output, for all rounds and repetitions together. */
  maxTokens?: number;
}

const METERS = [
  { limit: "maxCost", flag: "--max-cost", unit: "dollars", read: (usage: Usage) => usage.cost_usd },
  { limit: "maxTokens", flag: "--max-tokens", unit: "tokens", read: tokensIn },
] as const;

/** Keeps count of what an agent spends. A limit that cannot be checked is taken to be reached. */
export class Budget {
  readonly #rounds: Usage[] = [];

  constructor(
    private readonly limits: SpendingLimits,
    agent: Agent,
  ) {
    const blind = METERS.find(({ limit, unit }) => limits[limit] !== undefined && !agent.reports.includes(unit));
    if (blind) {
      throw new InputError(
        `${agent.name} does not report ${blind.unit}, so ${blind.flag} could not be kept. Limit it with --rounds.`,
      );
    }
  }

  charge(usage: Usage): void {
    this.#rounds.push(usage);
  }

  get spent(): Usage {
    return totalOf(this.#rounds);
  }

  get dollarsLeft(): number | undefined {
    const { maxCost } = this.limits;
    return maxCost === undefined ? undefined : maxCost - (this.spent.cost_usd ?? 0);
  }

  /** Why the agent may not be asked again. */
  get exhausted(): string | undefined {
    for (const { limit, flag, unit, read } of METERS) {
      const most = this.limits[limit];
      if (most === undefined) continue;
      if (this.#rounds.some((usage) => read(usage) === undefined))
        return `The agent did not report its ${unit}, so ${flag} could not be kept.`;
      if ((read(this.spent) ?? 0) >= most) return `The limit of ${flag} ${most} was reached.`;
    }
    return undefined;
  }
}
