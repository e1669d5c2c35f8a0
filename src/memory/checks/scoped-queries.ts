// "Every query filters by `tenant_id`."
import { all, type Call, routinesAround } from "../../syntax/outline.ts";
import { wordsOfName } from "../facts/names.ts";
import { blankSurvey, type Check, linesMatching, placeIn } from "./check.ts";

const RULE = /\b(?:all|every|always)\b.*\b(?:filter|scope)\w*\b.*?\b(?:by|to|on|with) `?(\w+(?:_id|Id))\b/i;
/** A method of a model, as Prisma, Mongoose, Sequelize, Django and SQLAlchemy name them. */
const QUERY =
  /(\w+)\.(?:find(?:Many|First|Unique|One|All)\w*|(?:update|delete)(?:Many|One)|(?:objects|query)\.(?:get|all|filter|filter_by))$/;
/** A condition that is written out in the call, so that no variable can bring the filter along. */
const SPELT_OUT = /where: \{[^.{}]*(\w\.\w[^.{}]*)*\}/;
/** These can add the filter to queries that do not show it. */
const FILTERS_ALL =
  /\$extends\(|\$use\(|create policy|defaultScope|with_loader_criteria|models\.Manager|\.pre\(.{1,3}find/i;

export const scopedQueries: Check = {
  covers: /^$/,
  async survey({ text, own, whole }) {
    const field = /quer/i.test(text) ? RULE.exec(text)?.[1] : undefined;
    if (!field) return undefined;
    // A model spells a column in its language's way.
    const filter = new RegExp(wordsOfName(field).replace(/ id$/, "").replaceAll(" ", "_?"), "i");
    const modelOf = ({ callee }: Call): string | undefined => QUERY.exec(callee)?.[1];
    // The table of the tenants themselves has no such column.
    const isScopable = (model?: string): boolean => model !== undefined && model.replace(filter, "").length > 1;
    const queries = own.sources.flatMap((source) =>
      all(source, "calls").flatMap((call) => (isScopable(modelOf(call)) ? { source, call } : [])),
    );
    const isFiltered = ({ call }: { call: Call }): boolean => call.arguments.some((value) => filter.test(value.text()));
    // A table that no query filters, such as that of the users themselves, may lack the column.
    const scoped = new Set(queries.filter(isFiltered).map(({ call }) => modelOf(call)));
    const isHidden = linesMatching((await whole.texts()).read, FILTERS_ALL).length > 0;
    const survey = blankSurvey();
    for (const query of queries) {
      const { source, call } = query;
      const around = routinesAround(source, call).at(-1) ?? call;
      const place = placeIn(source, call);
      if (isFiltered(query)) survey.followed.push(place);
      else if (
        isHidden ||
        !scoped.has(modelOf(call)) ||
        (!SPELT_OUT.test(call.node.text()) && filter.test(around.node.text()))
      )
        survey.unclear.push(place);
      else survey.breaches.push({ ...place, detail: `queries ${modelOf(call)} without ${field}` });
    }
    // Statements and builders are not read, so there is no `holds`.
    return { ...survey, read: [field] };
  },
};
