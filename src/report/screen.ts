import { styleText } from "node:util";
import { linesOf, oneLine } from "./plain-text.ts";
import { widthOf } from "./width.ts";

export type Style = "red" | "green" | "yellow" | "bold" | "dim";

const MAX_PARAGRAPH = 1000;

/** Lines for a terminal. All text passes through here, so none of it can move the cursor or forge a line. */
export class Screen {
  private readonly lines: string[] = [];

  constructor(
    readonly columns: number,
    private readonly colour: boolean,
  ) {}

  /** Parts in their own styles, on a line that is not wrapped. */
  line(...parts: (string | [string, Style])[]): void {
    this.lines.push(
      parts
        .map((part) => (typeof part === "string" ? oneLine(part) : this.paint(...part)))
        .join("")
        .trimEnd(),
    );
  }

  /** Wraps the text, with later lines indented by as much as `lead` is wide, up to a point. */
  paragraph(lead: string, text: string, style?: Style): void {
    const hanging = " ".repeat(lead.length > 12 ? 4 : lead.length);
    let current = lead;
    let empty = true;
    for (const word of clipped(text, MAX_PARAGRAPH).split(" ")) {
      if (!empty && widthOf(current) + 1 + widthOf(word) > this.columns) {
        this.line(style ? [current, style] : current);
        [current, empty] = [hanging, true];
      }
      current += empty ? word : ` ${word}`;
      empty = false;
    }
    this.line(style ? [current, style] : current);
  }

  /** Code or a program's output, behind a gutter. A long text keeps its start and its end. */
  quote(text: string, most = Infinity): void {
    const all = linesOf(text).filter((line) => line.trim() !== "");
    const half = Math.floor(most / 2);
    const shown = all.length > most ? [...all.slice(0, half), "…", ...all.slice(-half)] : all;
    // A command of ours is there to be copied.
    const fitted = (line: string): string => (line.startsWith("fixtrial ") ? line : clipped(line, this.columns - 6));
    for (const line of shown) this.line(["    │ ", "dim"], fitted(line));
  }

  gap(): void {
    if (this.lines.at(-1)) this.lines.push("");
  }

  toString(): string {
    return this.lines.join("\n").trimEnd();
  }

  private paint(text: string, style: Style): string {
    return this.colour ? styleText(style, oneLine(text), { validateStream: false }) : oneLine(text);
  }
}

/** Shortens in the middle, since the two ends of an input say the most. */
export function clipped(text: string, width: number): string {
  const line = oneLine(text);
  // Composed, an accent is not counted or cut apart from its letter.
  const characters = Array.from(line.length > width ? line.normalize() : line);
  if (characters.length <= width) return characters.join("");
  const half = Math.floor((width - 1) / 2);
  return [...characters.slice(0, width - 1 - half), "…", ...characters.slice(-half)].join("");
}
