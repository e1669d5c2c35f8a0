import type { Alert } from "../model/alert.ts";
import type { Fix } from "../model/fix.ts";
import { isWorkflow } from "./file-kinds.ts";

/** The workflows that hold an alert, and the local workflows and actions that they call on base. */
export async function workflowsInScope({ fix, alerts }: { fix: Fix; alerts: Alert[] }): Promise<Set<string>> {
  const scope = new Set(alerts.map((alert) => alert.file).filter(isWorkflow));
  for (const file of scope) {
    const text = (await fix.base.read(file)) ?? "";
    for (const [, called = ""] of text.matchAll(/\buses:\s*["']?\.\/([^\s"'#@]+)/g)) {
      const folder = called.replace(/\/$/, "");
      for (const path of isWorkflow(called) ? [called] : [`${folder}/action.yml`, `${folder}/action.yaml`]) {
        scope.add(path);
      }
    }
  }
  return scope;
}
