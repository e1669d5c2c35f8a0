import type { Action } from "../../model/action.ts";
import type { OracleGap } from "../../model/oracle.ts";
import { didNotStart } from "../gaps.ts";
import type { Slot } from "../inputs/slots.ts";
import type { Target } from "../plan.ts";
import type { Arrival } from "../search/arrival.ts";
import type { Explorer } from "../search/explorer.ts";
import { runCommands } from "./commands.ts";
import { arrivalsBy, type Reacher } from "./reach.ts";
import type { Recorded } from "./recording.ts";
import { ServiceSearch } from "./service.ts";

const SERVES =
  /\.listen\(|\bserve\(|createServer\(|express\(\)|new (Koa|Hono)\b|[fF]astify\(|\b(Flask|FastAPI|Starlette|Quart|Litestar|Bottle|falcon\.[\w.]*App)\(|\bstart_response\b|\(scope\b.*, send\b|ListenAndServe|HttpServer|SpringApplication|urlpatterns/;

/** The ways into a project that is started as its users would: requests to its service, or runs of its command. */
export class StartedEntries implements Reacher {
  readonly gaps: OracleGap[] = [];
  readonly loadFailures: string[] = [];
  readonly #explorer: Explorer;
  readonly #recorded: Recorded;
  #service: Promise<ServiceSearch | "unstarted" | undefined> | undefined;
  #search: ServiceSearch | undefined;

  constructor(explorer: Explorer, recorded: Recorded) {
    this.#explorer = explorer;
    this.#recorded = recorded;
  }

  async arrivals(target: Target, thorough: boolean): Promise<Arrival[]> {
    const service = await (this.#service ??= this.#open(target));
    if (service === "unstarted") return [];
    this.#search = service;
    await service?.reach(target, thorough);
    if (!service && thorough) await runCommands(this.#explorer, target);
    return arrivalsBy(this.#explorer, target, (action) => this.absentFrom(action, target));
  }

  absentFrom(action: Action, target: Target): Slot[] {
    return this.#search?.requests.optionalSlots(action, target) ?? [];
  }

  async #open(target: Target): Promise<ServiceSearch | "unstarted" | undefined> {
    const { harness, plan } = this.#explorer;
    if (harness.config.program.startCommands.length === 0) return undefined;
    const launched = await harness.launch("service");
    if (launched.ending === "answered")
      return ServiceSearch.open(this.#explorer, undefined, this.#recorded, target, this.gaps);
    const isService = [...plan.project.sources.values()].some((text) =>
      SERVES.test(text.replace(/^\s*(\/\/|\/?\*|#).*$/gm, "")),
    );
    if (!isService && !plan.recipe.start) return undefined;
    this.gaps.push(didNotStart(launched.output, plan));
    return "unstarted";
  }
}
