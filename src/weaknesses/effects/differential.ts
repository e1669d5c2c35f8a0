import type { Value } from "../../model/action.ts";
import type { Trace } from "../../model/trace.ts";
import type { Send } from "../probing.ts";

/**
 * Whether the reply follows the truth of a condition in the input. `alike` takes out of a reply where it merely
 * repeats what differs between the two inputs. Each is sent twice, so that noise does not pass for a difference.
 */
export async function followsTruth(
  send: Send,
  whenTrue: Value,
  whenFalse: Value,
  alike: (text: string) => string,
): Promise<boolean> {
  const answer = async (value: Value): Promise<string> => {
    const { replies }: Trace = await send(value);
    return JSON.stringify(
      replies.map(({ status, text, value: returned }) => [status, alike(text + JSON.stringify(returned))]),
    );
  };
  const [yes, no] = [await answer(whenTrue), await answer(whenFalse)];
  return yes !== no && yes === (await answer(whenTrue)) && no === (await answer(whenFalse));
}
