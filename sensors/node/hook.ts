type Method = (this: unknown, ...args: unknown[]) => unknown;

/** Replaces a method, keeping its properties: `promisify` and `realpath.native` depend on them. */
export function hook(
  owner: object,
  name: string,
  around: (proceed: (args: unknown[]) => unknown, args: unknown[], self: unknown) => unknown,
): void {
  const original: unknown = Reflect.get(owner, name);
  if (typeof original !== "function") return;
  const apply = (target: Method, self: unknown, args: unknown[]): unknown =>
    around((actual) => Reflect.apply(target, self, actual), args, self);
  Reflect.set(owner, name, new Proxy(original as Method, { apply }));
}

/** Sees a method's arguments before it runs. */
export function before(owner: object, name: string, see: (args: unknown[], self: unknown) => void): void {
  hook(owner, name, (proceed, args, self) => {
    try {
      see(args, self);
    } catch {
      // A sensor that trips over an odd argument must not change what the program does with it.
    }
    return proceed(args);
  });
}
