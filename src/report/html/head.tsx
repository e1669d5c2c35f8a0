import type { ComponentChildren, VNode } from "preact";
import { STYLE } from "./style.ts";

/** A page needs no script and fetches nothing, and tells the browser so. */
export const CONTENT_POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";

interface HeadProps {
  title: string;
  /** Added to the style that every page has. */
  style?: string;
  children?: ComponentChildren;
}

export function Head({ title, style = "", children }: HeadProps): VNode {
  return (
    <head>
      <meta charset="utf-8" />
      <meta http-equiv="Content-Security-Policy" content={CONTENT_POLICY} />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      {children}
      <title>{title}</title>
      <style>{STYLE + style}</style>
    </head>
  );
}
