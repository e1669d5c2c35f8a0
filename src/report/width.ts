import stringWidth from "string-width";

/** The columns that text takes on a terminal: none for a combining accent, two for a Chinese character. */
export function widthOf(text: string): number {
  // Large scans have many thousands of cells, nearly all of them ASCII.
  return /^[ -~]*$/.test(text) ? text.length : stringWidth(text.normalize());
}

/** The text with spaces after it, up to this many columns. */
export function padded(text: string, width: number): string {
  return text + " ".repeat(Math.max(0, width - widthOf(text)));
}
