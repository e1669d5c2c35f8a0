import type { PoolClient } from "pg";
import { type Queue, SCHEMA } from "./queue.ts";

/**
 * The queue frees a dead worker's job only after four hours. So each worker holds a lock in a session of its own, which
 * the server ends when the worker dies or falls silent, and every worker frees the jobs of those that hold none.
 */
export class Presence {
  #session: PoolClient | undefined;

  constructor(
    private readonly queue: Queue,
    private readonly worker: string,
    private readonly silenceSeconds: number,
  ) {}

  get isHeld(): boolean {
    return this.#session !== undefined;
  }

  /** Shows that this worker lives, and gives the others that it found dead. */
  async beat(): Promise<string[]> {
    try {
      const session = this.#session ?? (await this.#announce());
      const { rows } = await session.query<{ locked_by: string }>(
        `select locked_by from (select distinct locked_by from ${SCHEMA}.jobs where locked_by <> $1 offset 0) as busy
          where pg_try_advisory_xact_lock(hashtextextended(locked_by, 0))`,
        [this.worker],
      );
      const dead = rows.map(({ locked_by }) => locked_by);
      if (dead.length > 0) await session.query(`select ${SCHEMA}.force_unlock_workers($1)`, [dead]);
      return dead;
    } catch (error) {
      this.leave();
      throw error;
    }
  }

  leave(): void {
    this.#session?.release(true);
    this.#session = undefined;
  }

  async #announce(): Promise<PoolClient> {
    const session = await this.queue.pool.connect();
    this.#session = session;
    await session.query(
      "select set_config('idle_session_timeout', $2, false), pg_advisory_lock(hashtextextended($1, 0))",
      [this.worker, String(Math.round(this.silenceSeconds * 1000))],
    );
    return session;
  }
}
