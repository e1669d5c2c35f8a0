import { isTestFile } from "../../model/language.ts";
import { all, type Call, holds, inside, partsOf, type Routine, type Span, spanOf } from "../../syntax/outline.ts";
import { kindOf, type SyntaxNode } from "../../syntax/parse.ts";
import type { Source } from "../../syntax/source.ts";
import { codeOf, tokensOf } from "../../syntax/tokens.ts";
import { type Assertion, assertionsIn } from "./assertions.ts";

/** Something that keeps a test from running or from failing. */
interface Skip {
  line: number;
  always: boolean;
}

export interface TestCase extends Span {
  file: string;
  name: string;
  /** The names of the suites around it. */
  suite: string;
  /** The tokens of its body. */
  tokens: string[];
  /** Those that no nested test holds. */
  assertions: Assertion[];
  calls: Call[];
  skip: Skip | undefined;
  /** The line of a marker that makes the runner leave out other tests. */
  focus: number | undefined;
}

/** A test or a suite as declared, with the text that can switch it off: modifiers, options, decorators. */
interface Declared extends Span {
  name: string;
  isSuite: boolean;
  marks: SyntaxNode[];
  body: SyntaxNode | null;
}

const JS_TEST = /^(?:\w+\.)?[xf]?(it|test|specify|describe|suite|context)(?:\.\w+(?:\(.*\)|`.*`)?)*$/s;
const ALWAYS_SKIPS = [
  /^x(it|test|specify|describe|context)\b|\.(skip|todo|failing|fails|fixme)(\.|$)|\b(skip|todo)\s*:\s*(true|["'`])/,
  /mark\.(skip|xfail)\b(?!\(\s*[a-z_.]+\s*[^=\w.])|^@(unittest\.)?(skip|expectedFailure)\b|skip[iI]f\(\s*[tT]rue/,
  /@(Disabled|Ignore)\b|enabled\s*=\s*false/,
  /^\/\/\s*(go:|\+)build\s+ignore|^process\.exit\(|^pytest\.skip\(/,
];
/** Statements at the top of a file that bear on all its tests. */
const FILE_MARK = /^(pytestmark\s*=|pytest\.skip\(|process\.exit\(0?\)|\/\/\s*(go:|\+)build)/;
const MAY_SKIP =
  /\.(skipIf|runIf)\b|\b(skip|todo)\s*:(?!\s*false)|skip(if|If|Unless)\b|mark\.xfail|@(Disabled|Enabled)\w+/;
const FOCUSES = /^f(it|describe)\b|\.only\b|\bonly\s*:\s*true/;
const SKIP_CALL = /^((t|this|ctx|context|pytest)\.(skip|todo|xfail)|self\.skipTest|[tb]\.Skip(f|Now)?)$/;

export function testCasesIn(source: Source | undefined): TestCase[] {
  if (!source?.language || !isTestFile(source.file)) return [];
  const declared = source.language === "javascript" ? declaredByCalls(source) : declaredByRoutines(source);
  if (declared.length === 0) return [];
  const assertions = assertionsIn(source);
  const fileMarks = partsOf(source.tree() ?? null)
    .concat(all(source, "comments")[0]?.node ?? [])
    .filter((node) => FILE_MARK.test(node.text()));

  const nestedIn = new Map(
    declared.map((outer) => [outer, inside(outer, declared).filter((inner) => inner !== outer)]),
  );
  const containers = declared.filter((outer) => nestedIn.get(outer)?.length);

  return declared
    .filter((test) => !test.isSuite)
    .map((test) => {
      const around = [...containers.filter((other) => other !== test && holds(other, test)), test];
      const nested = nestedIn.get(test) ?? [];
      const isOwn = (span: Span): boolean => !nested.some((other) => holds(other, span));
      const marks = [...fileMarks, ...around.flatMap((other) => other.marks)];
      const calls = inside(test, all(source, "calls")).filter(isOwn);
      const body = test.body ? spanOf(test.body) : { start: 0, end: 0 };
      return {
        ...spanOf(test.node),
        file: source.file,
        name: test.name,
        suite: around.flatMap((other) => (other === test ? [] : other.name)).join(" > "),
        tokens: tokensOf(codeOf(source).slice(body.start, body.end)),
        assertions: inside(test, assertions).filter(isOwn),
        calls,
        skip: skipByMark(marks) ?? skipInBody(test, calls),
        focus: lineMatching(marks, FOCUSES),
      };
    });
}

function declaredByCalls(source: Source): Declared[] {
  return all(source, "calls").flatMap((call) => {
    const word = JS_TEST.exec(call.callee)?.[1];
    const [title, ...rest] = call.arguments;
    const routine = rest.find((node) => /function/.test(kindOf(node)));
    const isPending = /\.(todo|skip)$/.test(call.callee) && /string/.test(kindOf(title ?? call.node));
    if (!word || !title || !(routine || isPending) || /\.(before|after|use|extend)\w*$/.test(call.callee)) return [];
    const options = rest.filter((node) => kindOf(node) === "object");
    return {
      ...call,
      name: tokensOf(title.text()).join("").replace(/^"|"$/g, ""),
      isSuite: /describe|suite|context/.test(word) || call.callee.includes(".describe"),
      marks: [...partsOf(call.node).slice(0, 1), ...options],
      body: routine?.field("body" as never) ?? null,
    };
  });
}

function declaredByRoutines(source: Source): Declared[] {
  const marksOf = (node: SyntaxNode): SyntaxNode[] =>
    [...partsOf(node), ...(source.language === "python" ? partsOf(node.parent()) : [])].filter((part) =>
      /^(modifiers|decorator)$/.test(kindOf(part)),
    );
  const isTest = ({ name = "", node }: Routine): boolean => {
    if (source.language === "go") return /^(Test(?!Main$)|Fuzz)/.test(name);
    if (source.language === "java") return marksOf(node).some((mark) => /@\w*Test(Factory)?\b/.test(mark.text()));
    const isInner = node.ancestors().some((outer) => kindOf(outer) === "function_definition");
    return name.startsWith("test") && !isInner && !marksOf(node).some((mark) => /^@[\w.]*fixture\b/.test(mark.text()));
  };
  return all(source, "routines")
    .filter(isTest)
    .map((routine) => {
      const classes = routine.node.ancestors().filter((node) => /^class_(definition|declaration)$/.test(kindOf(node)));
      const marks = [routine.node, ...classes].flatMap(marksOf);
      return { ...routine, name: routine.name ?? "", isSuite: false, marks };
    });
}

function lineMatching(marks: SyntaxNode[], ...patterns: RegExp[]): number | undefined {
  // A table of cases is data, whatever words it holds.
  const textOf = (node: SyntaxNode): string => node.text().replace(/(\.each|parametrize)\b[\s\S]*/, "$1");
  const mark = marks.find((node) => patterns.some((pattern) => pattern.test(textOf(node))));
  return mark && spanOf(mark).line;
}

function skipByMark(marks: SyntaxNode[]): Skip | undefined {
  const always = lineMatching(marks, ...ALWAYS_SKIPS);
  const line = always ?? lineMatching(marks, MAY_SKIP);
  return line === undefined ? undefined : { line, always: always !== undefined };
}

function skipInBody({ body }: Declared, calls: Call[]): Skip | undefined {
  const statements = partsOf(body).flatMap((node) => (kindOf(node) === "statement_list" ? partsOf(node) : node));
  // Function declarations are hoisted, so a `return` before them cuts nothing short.
  const exit = statements
    .filter((node) => kindOf(node) !== "function_declaration")
    .slice(0, -1)
    .find((node) => /^(if\s*\(?(true|True)\)?\s*[:{]?\s*)?return\b/.test(node.text()));
  if (exit) return { line: spanOf(exit).line, always: true };
  const call = calls.find(
    ({ callee, name, arguments: [first] }) =>
      SKIP_CALL.test(callee) || (name === "assumeTrue" && first?.text() === "false"),
  );
  return call && { line: call.line, always: statements.some((node) => spanOf(node).start === call.start) };
}
