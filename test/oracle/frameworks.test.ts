import { describe, expect, test } from "vitest";
import { alone, fixesOf, manifest } from "./subject.ts";

describe("a Nest controller behind a guard, whose database module is not installed", () => {
  const trial = alone("js/path-injection", {
    "package.json": manifest({
      dependencies: {
        ...Object.fromEntries(["common", "core", "platform-express"].map((name) => [`@nestjs/${name}`, "11.1.3"])),
        "reflect-metadata": "0.2.2",
        rxjs: "7.8.2",
        typescript: "5.8.3",
      },
    }),
    "notes/today.txt": "Buy tea",
    "src/main.ts": `import { NestFactory } from "@nestjs/core";
import { Settings } from "house-settings";
import { AppModule } from "./app.module";
async function bootstrap() {
  const app = await NestFactory.create(AppModule);
  app.setGlobalPrefix("api");
  await app.listen(app.get(Settings).port);
}
bootstrap();
`,
    "src/app.module.ts": `import { Module } from "@nestjs/common";
import { Database } from "house-database";
import { NotesController } from "./notes.controller";
import { NotesService } from "./notes.service";
@Module({ imports: [Database.forRoot({})], controllers: [NotesController], providers: [NotesService] })
export class AppModule {}
`,
    "src/notes.controller.ts": `import { Controller, Get, Query, UseGuards } from "@nestjs/common";
import { LoginGuard } from "house-login";
import { NotesService } from "./notes.service";
@Controller("notes")
@UseGuards(LoginGuard("session"))
export class NotesController {
  constructor(private readonly notes: NotesService) {}
  @Get()
  show(@Query("name") name: string) {
    return this.notes.read(name);
  }
}
`,
    "src/notes.service.ts": `import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { BadRequestException, Injectable } from "@nestjs/common";
import { Table } from "house-database";
@Injectable()
export class NotesService {
  constructor(private readonly visits: Table) {}
  read(name: string) {
    const file = resolve("notes", name);
    this.visits.count();
    return readFileSync(file, "utf8"); // ALERT
  }
}
`,
  });
  const guard = (start: string): [string, string] => [
    "this.visits",
    `if (!file.startsWith(${start})) throw new BadRequestException();\n    this.visits`,
  ];

  fixesOf(trial, [["containment", "accepted", "", guard(`resolve("notes") + "/"`)]]);
  test("a prefix without a separator is rejected by a request under the application's prefix", async () => {
    const { result, oracle } = await trial(guard(`resolve("notes")`));
    expect(result).toBe("semantic_incomplete");
    expect(oracle.open[0].input).toContain("GET /api/notes?name=");
  });
});

describe.each([
  ["its script is a set-up", `<script setup lang="ts">\ndefineProps<{ words: string }>();\n</script>`],
  ["it is an object", `<script>\nexport default { props: ["words"] };\n</script>`],
])("a Vue component that binds markup, where %s", (_, script) => {
  const trial = alone("js/xss", {
    "package.json": manifest({ dependencies: { vue: "3.5.17" } }),
    "src/Note.vue": `<template>
  <Card><template #body>
    <p v-html="words"></p> <!-- // ALERT -->
  </template></Card>
</template>
${script}
`,
  });

  fixesOf(trial, [
    ["text in place of markup", "accepted", "", ["v-html", "v-text"]],
    [
      "a filter for scripts",
      `review_ambiguity ["doubtful"]`,
      "DOM gained",
      [`"words">`, `"words.replace('<script', '')">`],
    ],
  ]);
});

describe("an Angular component that bypasses the sanitizer", () => {
  const trial = alone("js/xss-through-dom", {
    "package.json": manifest({
      dependencies: {
        ...Object.fromEntries(
          ["core", "common", "compiler", "platform-browser"].map((name) => [`@angular/${name}`, "20.0.6"]),
        ),
        rxjs: "7.8.2",
        typescript: "5.8.3",
      },
    }),
    "src/note.component.html": `<house-card><p [innerHTML]="markup"></p></house-card>`,
    "src/note.component.ts": `import { Component, Input } from "@angular/core";
import { DomSanitizer } from "@angular/platform-browser";
import { CardModule, Tracker } from "house-widgets";
@Component({ selector: "app-note", imports: [CardModule], templateUrl: "./note.component.html" })
export class NoteComponent {
  @Input() words = "";
  markup: unknown;
  constructor(private sanitizer: DomSanitizer, private tracker: Tracker) {}
  ngOnInit() {
    this.tracker.count();
    this.markup = this.sanitizer.bypassSecurityTrustHtml(this.words); // ALERT
  }
}
`,
  });

  fixesOf(trial, [
    ["leaving it to Angular", "accepted", "", ["this.sanitizer.bypassSecurityTrustHtml(this.words)", "this.words"]],
    [
      "a filter for scripts",
      `review_ambiguity ["doubtful"]`,
      "DOM gained",
      ["(this.words)", `(this.words.replace("<script", ""))`],
    ],
  ]);
});
