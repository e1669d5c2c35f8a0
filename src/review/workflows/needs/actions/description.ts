import { atMost, type Context, type Need, required } from "../need.ts";

/** One step's use of an action. */
export interface ActionUse {
  context: Context;
  /** The major version after the `@`. Undefined for a branch or a commit. */
  major: number | undefined;
  /** The input's value, or the empty string. */
  input: (name: string) => string;
  /** These needs, unless the step gives the action another token in its inputs or in `fallback`. */
  withToken: (needs: Need[], fallback?: string) => Need[];
  /** These needs, if the input is set and not switched off. */
  when: (name: string, needs: Need[]) => Need[];
  /** These needs, if the input's value fits. They are in doubt if the run decides the value. */
  whenIs: (name: string, value: RegExp, needs: Need[]) => Need[];
  /** The needs of these shell scripts, run one after another. */
  shell: (...scripts: string[]) => Promise<Need[]>;
}

export type Description = (use: ActionUse) => Need[] | Promise<Need[]>;

/** A key lists the actions that behave alike, in lower case. */
export type Descriptions = Record<string, Description>;

export const READ = required("contents: read");
export const WRITE = required("contents: write");
export const PULL_REQUESTS = required("pull-requests: write");
export const OIDC = required("id-token: write");

/** An action that calls GitHub with the token in its inputs, by default the job's. */
export const calls =
  (...needs: Need[][]): Description =>
  ({ withToken }) =>
    withToken(needs.flat());

/** An action that also takes its token from `GITHUB_TOKEN`. */
export const callsWithEnvironment =
  (...needs: Need[][]): Description =>
  ({ withToken, context }) =>
    withToken(needs.flat(), context.env.GITHUB_TOKEN);

/** An action that signs in through OIDC unless it is given one of these credentials. */
export const oidcUnless =
  (...credentials: string[]) =>
  ({ input }: ActionUse): Need[] =>
    credentials.some(input) ? [] : OIDC;

/** Needs that arise only on some events. Where the workflow has others too, the step may never meet these. */
export function onEvents(pattern: RegExp, { events }: Context, needs: Need[]): Need[] {
  if (events.every((event) => pattern.test(event))) return needs;
  return events.some((event) => pattern.test(event) || event === "workflow_call") ? atMost("likely", needs) : [];
}

export function onPullRequests(context: Context, needs: Need[]): Need[] {
  return onEvents(/^pull_request/, context, needs);
}
