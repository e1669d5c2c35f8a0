import type { Language } from "../model/language.ts";
import { all, holds, namesBoundBy, partsOf, type Routine, type Span, spanOf } from "../syntax/outline.ts";
import { kindOf, lineOf, type SyntaxNode } from "../syntax/parse.ts";
import type { Source } from "../syntax/source.ts";

const SHARED = `block statement_block comment if_statement else_clause return_statement expression_statement
  parenthesized_expression identifier true false binary_expression unary_expression string_fragment escape_sequence`;

/** All that a pure body may hold. A construct that is not listed, a new one of the language included, is refused. */
const ALLOWED: Record<Language, string> = {
  javascript: `lexical_declaration variable_declarator assignment_expression ternary_expression switch_statement
    switch_body switch_case switch_default break_statement number string template_string template_substitution null
    undefined array type_annotation predefined_type`,
  python: `assignment elif_clause pass_statement conditional_expression boolean_operator comparison_operator
    not_operator binary_operator unary_operator integer float string string_start string_content string_end
    interpolation none tuple list set`,
  java: `local_variable_declaration variable_declarator assignment_expression ternary_expression line_comment
    block_comment decimal_integer_literal decimal_floating_point_literal string_literal character_literal null_literal
    boolean_type integral_type floating_point_type type_identifier`,
  go: `statement_list short_var_declaration assignment_statement expression_list expression_switch_statement
    expression_case default_case int_literal float_literal interpreted_string_literal
    interpreted_string_literal_content rune_literal nil`,
};

/** Operators that the grammars file among the harmless ones. */
const EFFECTFUL_OPERATOR = /^(delete|instanceof|<-)$/;
const DECLARATION = /^(variable_declarator|short_var_declaration|assignment)$/;
const SCOPE = /block$|^if_statement$|^switch_body$|switch_statement$|_case$/;

export interface Impurity {
  line: number;
  /** What the body does, to follow its name: `has a call expression`. */
  deed: string;
}

/** The first thing that keeps a function from being pure. It may go on reading the outside names in `known`. */
export function impurityOf(source: Source, routine: Routine, known: Set<string>): Impurity | undefined {
  const allowed = new Set(`${SHARED} ${source.language ? ALLOWED[source.language] : ""}`.split(/\s+/));
  const nodes = nodesOf(routine.body);
  const refused = nodes.find((node) =>
    node.isNamed() ? !allowed.has(kindOf(node)) : EFFECTFUL_OPERATOR.test(kindOf(node)),
  );
  if (refused) return { line: lineOf(refused), deed: `uses \`${kindOf(refused).replaceAll("_", " ")}\`` };

  const bindings = all(source, "bindings").filter((binding) => holds(routine, binding));
  const parameters = routine.parameters.flatMap(namesBoundBy);
  const isOwn = (use: Span): boolean =>
    parameters.includes(use.node.text()) ||
    bindings.some(({ node, names, target, end }) => {
      if (!DECLARATION.test(kindOf(node)) || !names.includes(use.node.text())) return false;
      const scope = source.language === "python" ? null : node.ancestors().find((outer) => SCOPE.test(kindOf(outer)));
      return holds(spanOf(target), use) || (use.start >= end && holds(scope ? spanOf(scope) : routine, use));
    });

  const written = bindings
    .flatMap(({ target }) => (kindOf(target) === "expression_list" ? partsOf(target) : [target]))
    .find((target) => kindOf(target) !== "identifier" || !isOwn(spanOf(target)));
  if (written) return { line: lineOf(written), deed: `assigns to \`${written.text()}\`, which is not its own` };
  const read = nodes.find((node) => kindOf(node) === "identifier" && !known.has(node.text()) && !isOwn(spanOf(node)));
  return read && { line: lineOf(read), deed: `reads \`${read.text()}\` from outside` };
}

export function namesIn({ body }: Routine): Set<string> {
  return new Set(nodesOf(body).flatMap((node) => (kindOf(node) === "identifier" ? [node.text()] : [])));
}

function nodesOf(node: SyntaxNode | null): SyntaxNode[] {
  return node ? [node, ...node.children().flatMap(nodesOf)] : [];
}
