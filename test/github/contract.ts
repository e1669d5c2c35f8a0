import { readFileSync } from "node:fs";
import { Ajv } from "ajv";

/** GitHub's own description of the operations that Fixtrial calls. scripts/extract-github-api.mjs makes the file. */
const { operations, components } = JSON.parse(
  readFileSync(new URL("../fixtures/github/openapi.json", import.meta.url), "utf8"),
  (_, node) => {
    // OpenAPI 3.0's `nullable`, as JSON Schema says it.
    if (node?.nullable !== true) return node;
    const { nullable: __, ...schema } = node;
    return { anyOf: [schema, { type: "null" }] };
  },
);

const ajv = new Ajv({ strict: false, validateFormats: false, inlineRefs: false, code: { optimize: false } });
ajv.addSchema({ components }, "github");
const validators = new Map();

const resolved = (node) =>
  node.$ref
    ? node.$ref
        .split("/")
        .slice(2)
        .reduce((at, key) => at[key], components)
    : node;

function check(what, schema, value) {
  if (!validators.has(schema))
    validators.set(schema, ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/', '"github#/'))));
  const validate = validators.get(schema);
  if (!validate(value)) throw new Error(`${what}: ${ajv.errorsText(validate.errors)}`);
}

/** The operation that a request calls, and its parameters. It throws if the description does not allow the request. */
export function checkRequest(method, url, body) {
  const patternOf = ({ path }) => new RegExp(`^${path.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`);
  const operation = operations.find((each) => each.method === method && patternOf(each).test(url.pathname));
  if (!operation) throw new Error(`${method} ${url.pathname} is no known operation`);
  const given = { ...patternOf(operation).exec(url.pathname)?.groups, ...Object.fromEntries(url.searchParams) };
  const parameters = Object.entries(given).map(([name, text]) => {
    const declared = operation.parameters?.map(resolved).find((parameter) => parameter.name === name);
    if (!declared) throw new Error(`${operation.operationId} takes no parameter ${name}`);
    const value = resolved(declared.schema).type === "integer" ? Number(text) : text;
    check(name, declared.schema, value);
    return [name, value];
  });
  if (operation.requestBody || body) {
    const { schema } = operation.requestBody.content["application/json"];
    check(`the body of ${operation.operationId}`, schema, body);
    // This refuses the fields that the description does not have.
    completed(schema, body);
  }
  return { operation, parameters: Object.fromEntries(parameters) };
}

/** A reply with the given fields, and every other that the description requires. It throws unless that is valid. */
export function replyFor(operation, status, type, fields) {
  const response = operation.responses[status];
  if (!response) throw new Error(`${operation.operationId} never answers ${status}`);
  if (!resolved(response).content) return undefined;
  const { schema } = resolved(response).content[type];
  const reply = completed(schema, fields);
  check(`the reply to ${operation.operationId}`, schema, reply);
  return reply;
}

function completed(reference, given?) {
  const schema = resolved(reference);
  if (schema.$ref) return completed(schema, given);
  const choices = !schema.properties && (schema.anyOf ?? schema.oneOf);
  if (given === null || (given === undefined && choices?.at?.(-1).type === "null")) return null;
  if (choices) return completed(choices[0], given);
  if (schema.type === "array") return (given ?? []).map((item) => completed(schema.items, item));
  if (!schema.properties || typeof (given ?? {}) !== "object")
    return given ?? schema.enum?.[0] ?? { string: "", integer: 1, number: 1, boolean: false, object: {} }[schema.type];
  const names = [...new Set([...(schema.required ?? []), ...Object.keys(given ?? {})])];
  return Object.fromEntries(
    names.map((name) => {
      if (schema.properties[name]) return [name, completed(schema.properties[name], given?.[name])];
      if (schema.required?.includes(name)) return [name, null];
      throw new Error(`the description has no field ${name}`);
    }),
  );
}
