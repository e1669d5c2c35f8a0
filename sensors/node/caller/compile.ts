import { createRequire } from "node:module";
import { type Pattern, type Program, parse } from "acorn";
import type * as Esbuild from "esbuild";
import { ifInstalled, type Library } from "./resolve.ts";

export const fromFixtrial = createRequire(process.env.FIXTRIAL_PACKAGE ?? "/");

/** No compiler turns a top-level `await` into CommonJS, so it passes through as an operator that binds alike. */
const AWAIT = "~~~~~";

export interface Compiled {
  /** A function's body, in which `__unit` is the module's link to the loader. */
  code: string;
  awaits: boolean;
}

/**
 * A module as CommonJS in which a top-level statement that fails is left out, so that the rest loads without the
 * settings, files and servers of a real deployment. `__unit.scope` gets its top-level names.
 */
export function compile(file: string, source: string): Compiled {
  const text = source.replace(/^\uFEFF?(#!.*)?/, "");
  const plain = /\.c?js$/.test(file) && !text.includes("import(") ? parsed(text) : undefined;
  const code = plain ? text : transformed(file, withTypesOfParameters(file, text));
  const program =
    plain ?? parse(code, { ecmaVersion: "latest", allowReturnOutsideFunction: true, allowAwaitOutsideFunction: true });
  const names: string[] = [];
  let done = 0;
  const statements = program.body.map((statement) => {
    const [gap, written] = [code.slice(done, statement.start), code.slice(statement.start, (done = statement.end))];
    if (statement.type === "FunctionDeclaration") names.push(statement.id.name);
    if (statement.type === "FunctionDeclaration" || "directive" in statement) return gap + written;
    const guarded = (body: string, bound: string[]): string => {
      names.push(...bound);
      const standIns = bound.map((name) => `${name}=__unit.standIn("${name}");`);
      return `try{${body}}catch(__error){__unit.failed(__error);${standIns.join("")}}`;
    };
    if (statement.type === "ClassDeclaration")
      return gap + guarded(`var ${statement.id.name}=${written}`, [statement.id.name]);
    if (statement.type !== "VariableDeclaration") return gap + guarded(written, []);
    return (
      gap +
      statement.declarations.map(({ id, start, end }) => guarded(`var ${code.slice(start, end)}`, namesIn(id))).join("")
    );
  });
  const scope = `;__unit.scope=()=>({${[...new Set(names)].filter((name) => !/^__|^import_/.test(name)).join()}});`;
  const afterDirectives = program.body.findLastIndex((statement) => "directive" in statement) + 1;
  return { code: statements.toSpliced(afterDirectives, 0, scope).join(""), awaits: code.endsWith(AWAITS) };
}

const AWAITS = "\n// It awaits.";

function parsed(text: string): Program | undefined {
  try {
    return parse(text, { ecmaVersion: "latest", allowReturnOutsideFunction: true });
  } catch {
    return undefined;
  }
}

/** Frameworks inject by the types of parameters, which only the project's own TypeScript writes into the code. */
function withTypesOfParameters(file: string, text: string): string {
  const isInjected = file.endsWith(".ts") && /^\s*@[A-Z]\w*\(/m.test(text);
  const compiler = isInjected ? ifInstalled<Library>("typescript") : undefined;
  const compilerOptions = {
    target: "es2022",
    module: "esnext",
    experimentalDecorators: true,
    emitDecoratorMetadata: true,
    useDefineForClassFields: false,
  };
  return Object(compiler?.transpileModule?.(text, { compilerOptions })).outputText ?? text;
}

let esbuild: typeof Esbuild | undefined;

/** Its thread would load the sensors too, and report its server as a program that the input started. */
function startEsbuild(): typeof Esbuild {
  const { FIXTRIAL_EVENTS } = process.env;
  const library = fromFixtrial("esbuild") as typeof Esbuild;
  process.env.FIXTRIAL_EVENTS = "";
  library.transformSync("");
  Object.assign(process.env, { FIXTRIAL_EVENTS });
  return library;
}

function transformed(file: string, text: string, awaits = false): string {
  const { transformSync } = (esbuild ??= startEsbuild());
  try {
    const { code } = transformSync(text, {
      loader: /\.[cm]?ts$/.test(file) ? "ts" : file.endsWith(".tsx") ? "tsx" : "jsx",
      format: "cjs",
      target: "node20",
      supported: { "dynamic-import": false },
      jsxFactory: "__unit.element",
      jsxFragment: "__unit.fragment",
      define: { "import.meta": "__unit.meta" },
      tsconfigRaw: { compilerOptions: { experimentalDecorators: true, useDefineForClassFields: false } },
      logLevel: "silent",
    });
    return awaits ? code.replaceAll(AWAIT, "await ") + AWAITS : code;
  } catch (error) {
    const { errors } = error as Esbuild.TransformFailure;
    const places = errors.flatMap(({ text: said, location }) =>
      said.startsWith("Top-level await") && location ? location : [],
    );
    if (awaits || places.length === 0) throw new SyntaxError(errors[0]?.text);
    const lines = text.split("\n");
    for (const { line, column } of places) {
      const bytes = Buffer.from(lines[line - 1] ?? "");
      bytes.write(AWAIT, column);
      lines[line - 1] = bytes.toString();
    }
    return transformed(file, lines.join("\n"), true);
  }
}

function namesIn(pattern: Pattern | null): string[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern.name];
    case "ObjectPattern":
      return pattern.properties.flatMap((property) =>
        namesIn(property.type === "Property" ? property.value : property),
      );
    case "ArrayPattern":
      return pattern.elements.flatMap(namesIn);
    case "RestElement":
      return namesIn(pattern.argument);
    case "AssignmentPattern":
      return namesIn(pattern.left);
    default:
      return [];
  }
}
