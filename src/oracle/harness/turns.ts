import type { Trace } from "../../model/trace.ts";

interface Player {
  close(): Promise<void>;
}

/**
 * Without a sandbox, base and head share the machine's ports. Once one of them starts only when the other has stopped,
 * their port is fixed, and from then on only one is up at a time.
 */
export class Turns {
  readonly #up = new Set<Player>();
  #sharePort = false;
  #last: Promise<unknown> = Promise.resolve();

  take<Result extends Trace>(player: Player, work: () => Promise<Result>): Promise<Result> {
    const result = this.#last.then(() => this.#run(player, work));
    this.#last = result.catch(() => {});
    return result;
  }

  async #run<Result extends Trace>(player: Player, work: () => Promise<Result>): Promise<Result> {
    const others = [...this.#up].filter((other) => other !== player);
    if (this.#sharePort) await this.#stop(others);
    let result = await work();
    if (result.ending === "unstarted" && !this.#sharePort && others.length > 0) {
      await this.#stop([player, ...others]);
      result = await work();
      this.#sharePort = result.ending !== "unstarted";
    }
    this.#up.add(player);
    return result;
  }

  async #stop(players: Player[]): Promise<void> {
    for (const player of players) this.#up.delete(player);
    await Promise.all(players.map((player) => player.close()));
  }
}
