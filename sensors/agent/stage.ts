import { appendFileSync, existsSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Staging } from "../../src/model/agent.ts";
import { makeFolders, removeMade } from "./made.ts";
import type { AgentFolder } from "./folder.ts";

/** Sets up what an action comes with: the sensors' briefing, and the files and programs that an ordinary input needs to work. */
export class Stage {
  readonly briefing: string;
  readonly #agentFolder: AgentFolder;
  #replaced = "";
  #said = "";
  #listed = "";
  #made: string[] = [];

  constructor(agentFolder: AgentFolder) {
    this.briefing = join(agentFolder.folder, "briefing");
    this.#agentFolder = agentFolder;
    this.set({});
  }

  set({ briefing = { detailed: false, given: {} }, files = {}, programs = {} }: Staging): void {
    if (this.#replaced !== (this.#replaced = JSON.stringify(programs))) this.#agentFolder.replace(programs);
    const [said, listed] = [JSON.stringify(briefing), JSON.stringify(files)];
    if (said !== this.#said) writeFileSync(this.briefing, (this.#said = said));
    if (listed !== this.#listed) for (const path of this.#made.splice(0).reverse()) removeMade(path);
    this.#listed = listed;
    // The program may have moved or deleted one since the last action.
    for (const [path, base64] of Object.entries(files)) if (!existsSync(path)) this.#make(path, base64);
  }

  /** Asks the sensors to do now what the program has put off. */
  hurry(): void {
    appendFileSync(`${this.briefing}-hurry`, ".");
  }

  #make(path: string, base64: string): void {
    const isFolder = path.endsWith("/");
    this.#made.push(...makeFolders(isFolder ? resolve(path) : dirname(path)));
    if (isFolder) return;
    writeFileSync(path, base64, { encoding: "base64", flag: "wx" });
    this.#made.push(path);
  }
}
