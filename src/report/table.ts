import { clipped, type Screen, type Style } from "./screen.ts";
import { padded, widthOf } from "./width.ts";

export type Cell = string | [string, Style];

const MAX_CELL = 44;

/** Aligned columns under a dim header. A column of figures is set to the right. */
export function drawTable(screen: Screen, header: string[], rows: Cell[][]): void {
  const textOf = (cell: Cell = ""): string => clipped(typeof cell === "string" ? cell : cell[0], MAX_CELL);
  const columns = header.map((title, index) => ({
    width: rows.reduce((widest, row) => Math.max(widest, widthOf(textOf(row[index]))), widthOf(title)),
    figures: index > 0 && rows.every((row) => /^[\d\s.,%/–]*$/.test(textOf(row[index]))),
  }));
  for (const row of [header.map((title): Cell => [title, "dim"]), ...rows]) {
    screen.line(
      ...columns.map(({ width, figures }, index): Cell => {
        const cell = row[index];
        const text = `  ${figures ? textOf(cell).padStart(width) : padded(textOf(cell), width)}`;
        return Array.isArray(cell) ? [text, cell[1]] : text;
      }),
    );
  }
}
