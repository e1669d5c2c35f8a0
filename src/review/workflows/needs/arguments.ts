/** Every value given to an option, as `-X POST`, `-XPOST` or `--method=POST`. */
export function optionValues(args: string[], ...names: string[]): string[] {
  return args.flatMap((arg, index) => {
    if (names.includes(arg)) return [args[index + 1] ?? ""];
    const prefix = names.map((name) => (name.startsWith("--") ? `${name}=` : name)).find((one) => arg.startsWith(one));
    return prefix ? [arg.slice(prefix.length)] : [];
  });
}

/** The arguments that are neither options nor the values of the options in `valued`. */
export function operands(args: string[], ...valued: string[]): string[] {
  return args.filter((arg, index) => !arg.startsWith("-") && !valued.includes(args[index - 1] ?? ""));
}
