// What frameworks and standard libraries do with a value, by the names that code calls them.
import type { Language } from "../../model/language.ts";

/** Expressions, without white space, whose value the client chooses. */
export const REQUEST_INPUT: Record<Language, RegExp> = {
  javascript:
    /^(req|request|ctx(\.request|\.req)?|context\.request|c\.req)\??\.(query|queries|params?|body|payload|headers?|cookies|url|originalUrl|path|get|files?|json|text|formData|parseBody|nextUrl|querystring)\b|^event\.(queryStringParameters|pathParameters|body|headers)\b|^(window\.|document\.)?location\.(hash|search|href)\b/,
  python:
    /^(flask\.|self\.)?(request|req)\.(args|form|values|json|get_json|data|get_data|files|cookies|headers|path|GET|POST|FILES|COOKIES|META|body|query_params|path_params|query|match_info|params)\b|^self\.(path|headers|get_argument)\b/,
  java: /^\w+\.(getParameter\w*|getHeader|getQueryString|getPathInfo|getRequest(URI|Body|Headers)|getCookies|queryParams?|pathParam|formParam)\(|^req(uest)?\.get(InputStream|Reader)\(/,
  go: /^(r|req|request|c\.Request)\.(URL|Form\w*|PostForm\w*|Header|Body|PathValue|Cookie)\b|^(c|ctx)\.(Query\w*|DefaultQuery|Params?|PostForm|FormValue|GetHeader)\(|^(mux\.Vars|chi\.URLParam)\(/,
};

/** The kinds of node that read a field or an item. */
export const PART_OF_VALUE =
  /^((member|selector|subscript|index|slice)_expression|attribute|subscript|(field|array)_access)$/;

/** What the server, not the client, puts on a request. */
export const SERVER_STATE = /^(req|request|ctx)\.(user|session|app)\b/;

/** A parameter that a framework fills from the request, by its annotation or by what it destructures. */
export const REQUEST_PARAMETER =
  /@(RequestParam|PathVariable|RequestBody|RequestHeader|CookieValue|(Query|Path|Form|Header)Param|Query|Param|Body|Headers)\b|^\{[^}]*\b(query|params|body)\b/;
export const ROUTE_DECORATOR = /^@[\w.]+\.(route|get|post|put|patch|delete|api_route)\(/m;

/** Types and conversions that leave no room for an attack. */
export const HARMLESS_TYPE = /(:\s*|^|\s)(int|float|bool|boolean|number|long|Long|Integer|UUID)\b|Depends\(/;
export const CONVERSION =
  /^(Number|Boolean|BigInt|int|float|bool|len|(\w+\.)?(parse(Int|Float|Long|Double)|Atoi|Parse(Int|Uint|Bool|Float)|UUID))$/;

/** Calls whose result holds their arguments, no safer than they were. */
export const CARRIES_ARGUMENTS =
  /(^|\.)(String|str|string|byte|join|Join|resolve|normalize|normpath|abspath|realpath(Sync)?|expanduser|dirname|Dir|Clean|Abs|FromSlash|format|formatted|Sprintf|concat|append|decodeURI(Component)?|unquote\w*|decode|QueryUnescape|URL|URLSearchParams|urljoin|urlparse|parse_qs|Path|File|parse|Parse|loads|entries|keys|values|assign|from|Trim\w*|To(Lower|Upper)|ReadAll|dict|list|ByteArrayInputStream|StringReader|InputSource|BytesIO|StringIO|Text)$|^(Paths\.get|Path\.of|URI\.create|\[\]byte)$/;

/** Methods that answer a question about a value and do not return it. */
export const ANSWERS =
  /^(test|has|includes|indexOf|some|every|startsWith|endsWith|contains|equals|length|size|count|exists)$/;

/** Methods that rewrite a value. They count as a guard when what they replace is a dangerous character. */
export const REWRITES = /^(replace(All)?|translate|ReplaceAll\w*)$/;
export const DANGEROUS_CHARACTERS = /\.\\?\.|[<>&;$`]|\[\^|\\[rnW]|"'"|'"'|\/['"]/;
export const LAST_SEGMENT = /\.(name|getName\(\)|getFileName\(\))$/;

/** Conditions that look at what a value holds, unlike those on its presence, type or length. */
export const INSPECTS =
  /\.(test|(full)?match(es)?|Match\w*|search|includes|has|hasOwn\w*|[cC]ontains\w*|indexOf|starts[wW]ith|HasPrefix|is_relative_to|IsLocal|isAbsolute|every|some|is(alnum|digit|alpha|identifier))\(|\bin\b|\b(origin|host(name)?|netloc|commonpath|__proto__)\b|(valid|safe|allow|inside|within|permit|trusted)\w*\(/i;
export const CHECKS = /^(assert|check|ensure|valid|verify|require[A-Z_]|guard|reject|refuse|must)/i;
export const SANITIZER = /escape|saniti[sz]e|quote|safe|secure|purify/i;
