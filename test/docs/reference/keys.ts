import * as z from "zod";
import { PlanFile } from "../../../src/canary/plan/plan-file.ts";
import { configSchema } from "../../../src/intake/config.ts";
import { policySchema } from "../../../src/matrix/policy/schema.ts";
import { recordSchema } from "../../../src/record/record.ts";
import { code, codes, page, plain, table } from "./markdown.ts";

type Schema = z.core.JSONSchema.JSONSchema;

interface Key {
  parent: string;
  name: string;
  schema: Schema;
  isRequired: boolean;
}

const pathOf = ({ parent, name }: Pick<Key, "parent" | "name">) => (parent ? `${parent}.${name}` : name);

/** The keys directly inside a value, in any of its forms. A list's items have the list's own path. */
function keysIn(schema: Schema, parent: string): Key[] {
  const { properties = {}, required = [], anyOf = [], items, additionalProperties: values } = schema;
  const keys = [
    ...Object.entries(properties).map(([name, inner]) => ({
      parent,
      name,
      schema: inner as Schema,
      isRequired: required.includes(name),
    })),
    ...[...anyOf, items ?? []].flat().flatMap((form) => keysIn(form as Schema, parent)),
    ...(typeof values === "object" ? keysIn(values, `${parent}.*`) : []),
  ];
  return [...new Map(keys.map((key) => [pathOf(key), key])).values()];
}

function defaultOf({ schema, isRequired }: Key) {
  const text = JSON.stringify(schema.default)?.replace(/^"(.*)"$/, "$1");
  if (text === undefined) return isRequired && !schema.properties ? " Required." : "";
  if (/^(\{\}|\[\]|false)$/.test(text) || schema.properties) return "";
  return ` Default: ${Array.isArray(schema.default) ? codes(schema.default) : code(text)}.`;
}

/** A row for each key. Keys that mean the same in several places are described at the first. */
function keyTable(root: object) {
  const described = new Set<string>();
  const rowsIn = (schema: Schema, parent: string) => {
    const rows: string[][] = [];
    const repeated: string[] = [];
    for (const key of keysIn(schema, parent)) {
      const { description, enum: values = (key.schema.items as Schema)?.enum } = key.schema;
      if (!description) throw new Error(`${pathOf(key)} has no description. Give it one with .describe().`);
      if (described.has(key.name + description)) {
        repeated.push(key.name);
        continue;
      }
      described.add(key.name + description);
      const inner = rowsIn(key.schema, pathOf(key));
      const choices = values ? ` Values: ${codes(values.map(String))}.` : "";
      const also = inner.repeated.length > 0 ? ` Takes ${codes(inner.repeated)} as above.` : "";
      rows.push([code(pathOf(key)), plain(description) + choices + defaultOf(key) + also], ...inner.rows);
    }
    return { rows, repeated };
  };
  const { rows, repeated } = rowsIn(root as Schema, "");
  return table(["Key", "Meaning"], [...rows, ...repeated.map((name) => [code(name), "As above, for the whole file."])]);
}

const schemaLink = (name: string) => `[${name}.schema.json](../../schemas/${name}.schema.json)`;

export const configurationPage = () =>
  page(
    "fixtrial.yml",
    `Guide: [Set up a project](../projects.md). For editors: ${schemaLink("config")}.`,
    keyTable(configSchema()),
  );

export const policyPage = () =>
  page(
    "Access policy",
    `Guide: [Check access rules](../access.md). For editors: ${schemaLink("policy")}.`,
    keyTable(policySchema()),
  );

// Zod keeps the defaults of preprocessed values only in the output's schema.
export const planPage = () =>
  page(
    "Canary plan",
    "Guide: [Roll out autofix](../rollout.md).",
    keyTable(z.toJSONSchema(PlanFile, { io: "output", unrepresentable: "any" })),
  );

/** Fields without a description speak for themselves, and the observations are left to the schema. */
export function recordPage() {
  const rowsIn = (schema: Schema, parent: string): string[][] =>
    keysIn(schema, parent).flatMap((key) => [
      ...(key.schema.description ? [[code(pathOf(key)), plain(key.schema.description)]] : []),
      ...(key.name === "observations" ? [] : rowsIn(key.schema, pathOf(key))),
    ]);
  return page(
    "Record",
    `Every field is in ${schemaLink("record")}, and [Terms](terms.md) explains the values.`,
    table(["Field", "Holds"], rowsIn(recordSchema() as Schema, "")),
  );
}
