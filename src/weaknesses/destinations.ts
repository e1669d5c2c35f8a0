import { fieldOf, partsOf } from "../syntax/outline.ts";
import type { SyntaxNode } from "../syntax/parse.ts";
import type { WrittenCall } from "./weakness.ts";

const FIXED_DESTINATION = /^f?["'`](https?:\/\/[^/"'`${]+[/?]|\/[\w?#]|\$?\{[\w.]+\}\/\w)|^(url_for|reverse)\(/;
const LOCATION = /^["'`]?location["'`]?$/i;

/** The addresses whose host the code leaves open. */
export function openDestinations(values: SyntaxNode[], { written }: WrittenCall): SyntaxNode[] {
  return values.filter((value) => !FIXED_DESTINATION.test(written(value)));
}

/** The value that a call gives the `Location` header, after its name or in an object of headers. */
export function locationHeader({ arguments: given }: WrittenCall): (SyntaxNode | null | undefined)[] {
  if (LOCATION.test(given[0]?.text() ?? "")) return [given[1]];
  return given
    .filter((argument) => argument.text().startsWith("{"))
    .flatMap(partsOf)
    .filter((header) => LOCATION.test((fieldOf(header, "key") ?? header).text()))
    .map((header) => fieldOf(header, "value") ?? header);
}
