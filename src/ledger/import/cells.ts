import { InputError } from "../../model/errors.ts";
import { dateIn, type DateOrder } from "./dates.ts";
import { type Row, snakeCase } from "./rows.ts";

const EMPTY = /^(|null|~|n\/a|#n\/a|nan|-)$/i;
const TRUE = /^(true|yes|y|t|1|1\.0|pass(ed)?|wahr|vrai|verdadero)$/i;
const FALSE = /^(false|no|n|f|0|0\.0|fail(ed)?|falsch|faux|falso)$/i;

/** Reads a row's values as people and spreadsheets write them. An error names the row, the column and the value. */
export class Cells {
  constructor(
    private readonly row: Row,
    /** The orders of day and month that the file may be in. */
    private readonly dateOrders: DateOrder[] = ["mdy", "dmy"],
  ) {}

  /** The first of these columns that has a value. */
  text(...names: string[]): string | undefined {
    for (const name of names) {
      const value = this.row.cells.get(name) ?? "";
      if (typeof value === "object") throw this.refuse(`${name} must be a single value`);
      const text = (typeof value === "string" ? value : JSON.stringify(value)).trim();
      if (!EMPTY.test(text)) return text;
    }
    return undefined;
  }

  required(name: string): string {
    return this.present(name, this.text(name));
  }

  present<T>(name: string, value: T | undefined): T {
    if (value === undefined) throw this.refuse(`${name} is missing`);
    return value;
  }

  has(...names: string[]): boolean {
    return names.some((name) => this.row.cells.has(name));
  }

  flag(...names: string[]): boolean | undefined {
    const text = this.text(...names);
    if (text === undefined || /^(none|skipped|not.run)$/i.test(text)) return undefined;
    if (TRUE.test(text) || FALSE.test(text)) return TRUE.test(text);
    throw this.unreadable(names, text, "true, false or empty");
  }

  /** A comma may stand for the point, except before three digits, where it could as well group thousands. */
  number(name: string, kind: "whole" | "any"): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    const form = kind === "whole" ? /^\d{1,9}([.,]0{1,2})?$/ : /^\d{1,9}(\.\d+|,(?!\d{3}$)\d+)?$/;
    if (form.test(text)) return Number(text.replace(",", "."));
    const scientific = /^\d(\.\d+)?e[+-]?0?\d$/i.test(text) ? Number(text) : undefined;
    if (scientific !== undefined && (kind === "any" || Number.isInteger(scientific))) return scientific;
    throw this.unreadable([name], text, `a ${kind === "whole" ? "whole " : ""}number with no grouping of thousands`);
  }

  /** A name, or a number that a spreadsheet may have written as `12.0`, which must not count as another than 12. */
  identifier(name: string): string | undefined {
    const text = this.text(name);
    return text && /^\d+([.,\s]\d+)+(e[+-]?\d+)?$/i.test(text) ? String(this.number(name, "whole")) : text;
  }

  date(name: string): string | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    const [date, other] = new Set(this.dateOrders.flatMap((order) => dateIn(text, order) ?? []));
    if (date && !other) return date;
    if (date)
      throw this.refuse(`${name} is ${JSON.stringify(text)}, which has two readings without --date-order mdy or dmy`);
    const order = this.dateOrders.length === 1 ? `, or in the file's order, ${this.dateOrders.join()}` : "";
    throw this.unreadable([name], text, `a date such as 2026-03-31 or 2026-03-31T14:00Z${order}`);
  }

  choice<const Choice extends string>(name: string, choices: readonly Choice[]): Choice | undefined {
    const text = this.text(name);
    return text === undefined || /^none$/i.test(text) ? undefined : this.chosen(name, text, choices);
  }

  choices<const Choice extends string>(name: string, choices: readonly Choice[]): Choice[] {
    return this.list(name).map((text) => this.chosen(name, text, choices));
  }

  /** A list, or one cell with commas or semicolons. */
  list(name: string): string[] {
    const value = this.row.cells.get(name);
    const items = Array.isArray(value) ? value.map(String) : (this.text(name)?.split(/[,;]/) ?? []);
    return items.map((item) => item.replace(/^[\s["']+|[\s\]"']+$/g, "")).filter(Boolean);
  }

  refuse(problem: string): InputError {
    return new InputError(`${this.row.where}: ${problem}. Correct it; nothing was stored.`);
  }

  private chosen<Choice extends string>(name: string, text: string, choices: readonly Choice[]): Choice {
    const found = choices.find((choice) => choice === text) ?? choices.find((choice) => choice === snakeCase(text));
    if (found) return found;
    throw this.unreadable([name], text, `one of ${choices.join(", ")}`);
  }

  private unreadable([name]: string[], text: string, expected: string): InputError {
    return this.refuse(`${name} is ${JSON.stringify(text.slice(0, 60))}, and must be ${expected}`);
  }
}
