import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { temporaryFolder } from "../support/repository.ts";
import { alone, fixesOf } from "../oracle/subject.ts";

const PLAIN = "w http.ResponseWriter, r *http.Request";
/** For each module: its version, a handler's parameters and result, where the value comes from, and the answer. */
const FRAMEWORKS = {
  "github.com/gin-gonic/gin": [
    "v1.10.1",
    "c *gin.Context",
    "",
    'c.Query("name")',
    'c.Data(http.StatusOK, "text/plain", text)',
  ],
  "github.com/labstack/echo/v4": [
    "v4.15.1",
    "c echo.Context",
    "error",
    'c.QueryParam("name")',
    "return c.String(http.StatusOK, string(text))",
  ],
  "github.com/gofiber/fiber/v2": [
    "v2.52.10",
    "c *fiber.Ctx",
    "error",
    'c.Query("name")',
    "return c.Status(http.StatusOK).Send(text)",
  ],
  "github.com/go-chi/chi/v5": ["v5.2.3", PLAIN, "", 'chi.URLParam(r, "kind") + r.FormValue("name")', "w.Write(text)"],
  "github.com/gorilla/mux": ["v1.8.1", PLAIN, "", 'mux.Vars(r)["kind"] + r.FormValue("name")', "w.Write(text)"],
};

/** The files with what `go get` adds to them, as a project commits it. */
function withSums(files) {
  const cwd = temporaryFolder();
  for (const name of ["go.mod", "download.go"]) writeFileSync(join(cwd, name), files[name]);
  execFileSync("go", ["get", "."], { cwd, stdio: "pipe" });
  return {
    ...files,
    ...Object.fromEntries(["go.mod", "go.sum"].map((name) => [name, readFileSync(join(cwd, name), "utf8")])),
  };
}

describe.each(Object.entries(FRAMEWORKS))(
  "a handler for %s",
  (module, [version, parameters, result, value, answer]) => {
    const files = {
      "go.mod": `module example.test/shop\n\ngo 1.24\n\nrequire ${module} ${version}\n`,
      "reports/march.txt": "March",
      "download.go": `package shop

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"${module}"
)

func Download(${parameters}) ${result} {
	name := strings.TrimSpace(${value})
	text, _ := os.ReadFile(filepath.Join("reports", name)) // ALERT
	${answer}
}
`,
    };
    fixesOf(alone("go/path-injection", withSums(files)), [
      ["cleaned from the root", "accepted", "", [", name)", ', filepath.Clean("/"+name))']],
      ["one pass of removal", "semantic_incomplete", "", [", name)", ', strings.ReplaceAll(name, "../", ""))']],
    ]);
  },
);
