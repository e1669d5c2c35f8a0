import type { TrialRecord } from "../record/record.ts";
import type { View, ViewOptions } from "./view.ts";

/** A view is loaded only when it is asked for. The first is the default. */
const VIEWS = {
  text: async () => (await import("./terminal.ts")).terminalView,
  json: async () => (await import("./json.ts")).jsonView,
  markdown: async () => (await import("./markdown.ts")).markdownView,
  html: async () => (await import("./html/page.tsx")).htmlView,
  sarif: async () => (await import("./sarif.ts")).sarifView,
  junit: async () => (await import("./junit.ts")).junitView,
  "follow-up": async () => (await import("./follow-up.ts")).followUpView,
} satisfies Record<string, () => Promise<View>>;

export type Format = keyof typeof VIEWS;
export const FORMATS = Object.keys(VIEWS) as Format[];

export async function render(record: TrialRecord, format: Format, options: ViewOptions = {}): Promise<string> {
  return (await VIEWS[format]())(record, options);
}
