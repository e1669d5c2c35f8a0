import { distinct } from "../../weaknesses/grammar/text.ts";

/** A name that the code may read from a request. */
export interface Field {
  name: string;
  place: "query" | "body" | "headers" | "cookies";
  /** A body that is no list of plain fields: one that is an uploaded file, or the whole body as a document. */
  encoding?: "multipart" | "text";
}

const NAME = String.raw`(?:\??\.(?!get\w*\()(\w+)\b(?!\s*\()|\??\.?\[['"]([\w-]+)['"]\]|\??\.(?:get\w*|Get)\(\s*['"]([\w-]+)['"])`;
const CONTAINERS: [RegExp, Field["place"][]][] = [
  [/(query|search_?params|query_params|args|GET|qs|Query\(\))/i, ["query"]],
  [/(body|payload|form|json|POST|fields|files)(\(\))?/i, ["body"]],
  [/headers?|getRequestHeaders\(\)/i, ["headers"]],
  [/cookies/i, ["cookies"]],
  [/params|values|input|data|dto|options|parsed/i, ["query", "body"]],
];
const ACCESSORS: [RegExp, Field["place"][]][] = [
  [
    /\b(?:req|request|ctx)\.(?:get|header|getHeader)\(\s*['"]([\w-]+)|@(?:Headers|RequestHeader)\(\s*['"]([\w-]+)|['"](x-[\w-]+)['"]/gi,
    ["headers"],
  ],
  [/(?:cookie|getCookie)\((?:\w+,\s*)?['"]([\w-]+)/gi, ["cookies"]],
  [
    /[.@](?:get|getAll|getlist|(?:Default)?Query(?:Param)?|queries|(?:Form|Request)?Param|getParameter|(?:Post)?FormValue|(?:Default)?PostForm|Body)\((?:\w+(?:,|\s*=)\s*)?['"](\w[\w-]*)['"]/gi,
    ["query", "body"],
  ],
  // Schemas, types, and typed handler parameters.
  [
    /(\w+)['"]?\??:\s*(?:\{\s*type:|z\.|Joi\.|t\.|Type\.|yup\.|(?:Optional\[|Annotated\[)?(?:string|number|str|int|float|bool|\w+Url)\b)|(?:json|form):"(\w+)/g,
    ["query", "body"],
  ],
  // Java's parameters, records and beans; the fields of Python's forms and serializers.
  [/@RequestParam(?:\([^)]*\))?\s+(?:final\s+)?[\w<>]+\s+(\w+)/g, ["query", "body"]],
  [
    /\b(?:String|int|long|Integer|Long|boolean|double)(?<=(?:\brecord \w+\([^)]{0,300}|\bprivate\s+)\w+)\s+(\w+)/g,
    ["body"],
  ],
  [/(\w+) = (?:(?:forms|serializers|fields)\.\w+|\w+Field)\(/g, ["body"]],
];
const UPLOAD =
  /(?:\bfiles(?:\[|\.get\w*\()|(?:FormFile|getPart|upload\.single)\(|@Request(?:Param|Part)\((?=.*MultipartFile))['"](\w+)|(\w+): (?:Annotated\[)?UploadFile|MultipartFile\s+(\w+)/gi;
const WHOLE_BODY =
  /\brequest\.(?:get_data\(|body\(\)|data\b(?!\[|\.get)|body\b(?![.[])|stream\b)|\brfile\.read|getRequestBody\(|[rR]equest\.get(?:InputStream|Reader)\(|@RequestBody\s+(?:String|byte)|\b(?:ReadAll|xml\.NewDecoder)\(.*\.Body\b|(?:express|bodyParser)\.(?:text|raw)\(/;
const DESTRUCTURED = /\{([^{}]{1,300})\}\s*(?::[^=\n]{1,80})?=\s*([^\n;]*)/g;
const FROM_REQUEST = /query|body|json|payload|param|valid|parse|form|req/i;

export function fieldsIn(code: string): Field[] {
  const found: { index: number; name: string | undefined; places: Field["place"][] }[] = [];
  const collect = (pattern: RegExp, places: Field["place"][]): void => {
    for (const match of code.matchAll(pattern))
      found.push({ index: match.index, name: match.slice(1).findLast(Boolean), places });
  };
  for (const [container, places] of CONTAINERS)
    collect(new RegExp(`(?<![a-z])(?:${container.source})(?: as [^)]*\\))?${NAME}`, "gi"), places);
  for (const [accessor, places] of ACCESSORS) collect(accessor, places);
  for (const { 1: names = "", 2: from = "", index } of code.matchAll(DESTRUCTURED)) {
    if (!FROM_REQUEST.test(from) || /require\(|import\(/.test(from)) continue;
    const places = CONTAINERS.find(([container]) => container.test(from))?.[1] ?? ["query", "body"];
    for (const part of names.split(",")) found.push({ index, name: /^\s*['"]?([\w-]+)/.exec(part)?.[1], places });
  }
  const fields = found
    .sort((a, b) => a.index - b.index)
    .flatMap(({ name, places }) =>
      name && !/^(length|content-\w+|host|cookie)$/i.test(name)
        ? places.map((place) => ({ name: place === "headers" ? name.toLowerCase() : name, place }))
        : [],
    );
  const uploads = [...code.matchAll(UPLOAD)].map(
    (match): Field => ({ name: match.slice(1).findLast(Boolean) ?? "", place: "body", encoding: "multipart" }),
  );
  const whole: Field[] = WHOLE_BODY.test(code) ? [{ name: "", place: "body", encoding: "text" }] : [];
  return distinct([...uploads, ...whole, ...fields]);
}

/** Properties that a library reads from its settings. */
export function optionsIn(code: string): string[] {
  const read = code.matchAll(/\b_?(?:\w*opt(?:ion)?s?|settings|config|conf|cfg|params|o)\??\.(\w+)\b(?!\()/gi);
  const destructured = [...code.matchAll(DESTRUCTURED)].filter(({ 2: from = "" }) => /opt|settings|config/i.test(from));
  return distinct([
    ...[...read].map(([, name = ""]) => name),
    ...destructured.flatMap(({ 1: names = "" }) => names.match(/(?<=^\s*|,\s*)\w+/g) ?? []),
  ]);
}
