import type { Action } from "../../model/action.ts";
import { merged, succeeded, type Trace } from "../../model/trace.ts";
import type { Probing, Scene } from "../../weaknesses/probing.ts";

// Some fixes rightly make clients send something new, such as a token. A legitimate client does, so its input is sent again.

/** One weakness's way to send a refused input anew. */
export interface Adaptation {
  probing: Probing;
  scene: Scene;
}

type Perform = (action: Action) => Promise<Trace>;

/** Performs an action. Where that is refused, gives the answer to the first adapted one that works. */
export async function performAdapted(
  action: Action,
  adaptations: Adaptation[],
  settings: string[],
  perform: Perform,
): Promise<Trace> {
  let refusal = await perform(action);
  const isRefused = !succeeded(refusal) && /answered|dropped/.test(refusal.ending);
  for (const { probing, scene } of isRefused ? adaptations : []) {
    const cookies: string[] = [];
    const send: Perform = async (other) => {
      const trace = await perform(other);
      cookies.push(...(trace.replies[0]?.headers["set-cookie"]?.split("\n") ?? []));
      return trace;
    };
    for (const adapted of (await probing.adapted?.(action, { send, settings }, scene)) ?? []) {
      const trace = await send(adapted);
      if (succeeded(trace)) return withCookies(trace, cookies);
      // Another weakness's probe may have had its effect, and still be refused.
      refusal = {
        ...merged(refusal, trace),
        replies: refusal.replies,
        ending: trace.ending === "answered" ? refusal.ending : trace.ending,
      };
    }
  }
  return refusal;
}

/** Later inputs go on in the session that the client opened on its way. */
function withCookies(trace: Trace, cookies: string[]): Trace {
  const [reply, ...others] = trace.replies;
  if (!reply || cookies.length === 0) return trace;
  return {
    ...trace,
    replies: [{ ...reply, headers: { ...reply.headers, "set-cookie": cookies.join("\n") } }, ...others],
  };
}
