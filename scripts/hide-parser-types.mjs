// No export of the library takes or gives a syntax tree, but their declaration files lead on to the parser's, which do
// not compile in a project that checks its libraries.
import { writeFileSync } from "node:fs";

writeFileSync("dist/types/src/syntax/parse.d.ts", "export type SyntaxNode = unknown;\n");
