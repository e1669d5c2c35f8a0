/** A mistake in what the user supplied. The message is one line that names the cause and the remedy. */
export class InputError extends Error {
  override readonly name = "InputError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
