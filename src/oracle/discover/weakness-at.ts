import type { Alert } from "../../model/alert.ts";
import type { Snapshot } from "../../model/fix.ts";
import { sinksAt } from "../../review/flow/alert-flow.ts";
import { all, covers } from "../../syntax/outline.ts";
import { readSource } from "../../syntax/source.ts";
import { weaknessOf } from "../../weaknesses/catalogue.ts";
import { nosqlInjection } from "../../weaknesses/nosql-injection.ts";
import { sqlInjection } from "../../weaknesses/sql-injection.ts";
import type { Weakness } from "../../weaknesses/weakness.ts";

/** The methods of MongoDB's drivers and Mongoose that take a filter, in lower case and without underscores. */
const DOCUMENT_QUERIES = new Set(
  `aggregate countdocuments deletemany deleteone find findandmodify findasync findbyid findbyidanddelete
  findbyidandremove findbyidandupdate findone findoneanddelete findoneandremove findoneandreplace findoneandupdate
  findoneasync remove replaceone updatemany updateone`.split(/\s+/),
);

/** CodeQL reports injection into a document database under its SQL rule, and only the call tells the two apart. */
export async function weaknessAt(alert: Alert, base: Snapshot): Promise<Weakness | undefined> {
  const weakness = weaknessOf(alert);
  const source = weakness === sqlInjection ? await readSource(base, alert.file) : undefined;
  if (!source || sinksAt(source, sqlInjection, alert.line).length > 0) return weakness;
  // A line in a query's callback is no part of the query.
  const routine = all(source, "routines").findLast((each) => each.line < alert.line && covers(each, alert.line));
  const calls = all(source, "calls").filter((call) => covers(call, alert.line) && call.start > (routine?.start ?? -1));
  return calls.some(({ name }) => DOCUMENT_QUERIES.has(name.replaceAll("_", "").toLowerCase()))
    ? nosqlInjection
    : weakness;
}
