/** There is nothing to call, which is not the same as a call that refuses its input. */
export class Missing extends Error {}

export class Unsettled extends Error {
  constructor() {
    super("The promise never settled");
  }
}
