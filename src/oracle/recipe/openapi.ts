import { isRecord, type Request, type Value } from "../../model/action.ts";
import { dereference } from "../../model/json.ts";
import { parseRequest } from "../inputs/requests.ts";

type Fields = Record<string, Value>;

export interface Example {
  request: Request;
  /** The document itself gives every value. The others are made up from their types. */
  vouched: boolean;
}

const METHODS = ["get", "post", "put", "patch"];
const PLACES = { query: "query", header: "headers", cookie: "cookies" } as const;
const MAX = { examples: 4, depth: 5, values: 20_000 };

export const OPENAPI_FILE = /(^|[/._-])(openapi|swagger)[\w.-]*\.(json|ya?ml)$/i;

/** A request for each example of each operation, in OpenAPI 3 or Swagger 2. A missing path parameter stays `:name`. */
export function openApiExamples(document: Value): Example[] {
  const reader = new Reader(document);
  const { paths, servers, basePath } = reader.fields(document);
  const base = reader.fields(listOf(servers)[0]).url ?? basePath;
  // Only the path counts: every request goes to the service in the sandbox.
  const prefix = typeof base === "string" ? base.replace(/^([^/]*\/\/)?[^/]*|\/$/g, "") : "";
  return Object.entries(reader.fields(paths)).flatMap(([path, value]) => {
    const item = reader.fields(value);
    return METHODS.filter((method) => item[method]).flatMap((method) => {
      const operation = reader.fields(item[method]);
      const parameters = [...listOf(item.parameters), ...listOf(operation.parameters)].map((entry) =>
        reader.fields(entry),
      );
      return reader.examples(parseRequest(method, prefix + path), parameters, reader.fields(operation.requestBody));
    });
  });
}

function listOf(value: Value | undefined): Value[] {
  return Array.isArray(value) ? value : [];
}

function textOf(value: Value | undefined): string {
  return typeof value === "string" ? value : JSON.stringify(value ?? "");
}

class Reader {
  readonly #document: Value;
  /** Schemas may refer to each other without end. */
  #budget = MAX.values;
  #madeUp = false;

  constructor(document: Value) {
    this.#document = document;
  }

  fields(value: Value | undefined): Fields {
    return dereference(this.#document, value);
  }

  examples(blank: Request, parameters: Fields[], body: Fields): Example[] {
    const [type = "", media] = Object.entries(this.fields(body.content)).find(([name]) => /json|form/.test(name)) ?? [];
    const holders = media === undefined ? parameters : [...parameters, { ...this.fields(media), in: "body" }];
    const count = Math.min(MAX.examples, Math.max(1, ...holders.map((holder) => this.#shown(holder).length)));
    return Array.from({ length: count }, (_, index) => {
      this.#madeUp = false;
      const request = holders.reduce<Request>((draft, holder) => this.#with(draft, holder, index, type), blank);
      return { request, vouched: !this.#madeUp };
    });
  }

  #with(request: Request, holder: Fields, index: number, type: string): Request {
    const [name, place, shown] = [textOf(holder.name), textOf(holder.in), this.#shown(holder)];
    if (shown.length === 0 && place !== "body" && holder.required !== true) return request;
    const value = shown[Math.min(index, shown.length - 1)] ?? this.#sample(holder.schema ?? holder, 0);
    if (place === "path") {
      const text = shown.length > 0 ? textOf(value) : `:${name}`;
      return { ...request, path: request.path.map((segment) => textOf(segment).replace(`{${name}}`, () => text)) };
    }
    if (place === "formData")
      return { ...request, encoding: "form", body: { ...this.fields(request.body), [name]: value } };
    if (place === "body") {
      return {
        ...request,
        encoding: type.startsWith("multipart") ? "multipart" : /form/.test(type) ? "form" : "json",
        body: value,
      };
    }
    const key = Object.entries(PLACES).find(([written]) => written === place)?.[1];
    return key
      ? { ...request, [key]: { ...request[key], [key === "headers" ? name.toLowerCase() : name]: value } }
      : request;
  }

  /** The values that a parameter, a media type or a schema shows. */
  #shown(holder: Fields): Value[] {
    return [holder, this.fields(holder.schema)].flatMap(({ example, examples, default: usual, enum: choices }) => {
      const named = isRecord(examples) ? Object.values(examples).map((entry) => this.fields(entry).value) : [];
      return [example, ...named, ...listOf(examples), usual, ...listOf(choices)].filter((value) => value !== undefined);
    });
  }

  #sample(given: Value | undefined, depth: number): Value {
    const schema = this.fields(given);
    const [shown] = this.#shown(schema);
    if (shown !== undefined) return shown;
    if (depth > MAX.depth || this.#budget-- < 0) return null;
    const parts = [...listOf(schema.allOf), ...listOf(schema.oneOf ?? schema.anyOf).slice(0, 1)];
    if (parts.length > 0) {
      const samples = parts.map((part) => this.#sample(part, depth + 1));
      return samples.every(isRecord) ? (Object.assign({}, ...samples) as Value) : (samples[0] ?? null);
    }
    if (schema.properties) {
      const wanted = Object.entries(this.fields(schema.properties)).filter(
        ([name, property]) => listOf(schema.required).includes(name) || this.#shown(this.fields(property)).length > 0,
      );
      return Object.fromEntries(wanted.map(([name, property]) => [name, this.#sample(property, depth + 1)]));
    }
    if (schema.items) return [this.#sample(schema.items, depth + 1)];
    this.#madeUp = true;
    if (schema.type === "integer" || schema.type === "number") return schema.minimum ?? 1;
    return schema.type === "boolean" ? true : schema.type === "object" ? {} : "sample";
  }
}
