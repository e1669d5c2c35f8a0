import { FAILURE_CLASSES } from "../../../src/model/failure.ts";
import {
  CELL_MEANINGS,
  FAILURE_MEANINGS,
  HARNESS_MEANINGS,
  LABEL_MEANINGS,
  RECOMMENDATION_MEANINGS,
  ROUTE_MEANINGS,
  SHAPE_MEANINGS,
} from "../../../src/model/terms.ts";
import { code, page, table } from "./markdown.ts";

const meanings = (field: string, all: Record<string, string>, order: readonly string[] = Object.keys(all)) =>
  table(
    [code(field), "Meaning"],
    order.map((value) => [code(value), all[value]]),
  );

export const termsPage = () =>
  page(
    "Terms in a report",
    "## Failure classes",
    "An attempt takes the first demonstrated class in this order, or else the first that needs review. The others are its `secondary_classes`.",
    meanings("failure_class", FAILURE_MEANINGS, FAILURE_CLASSES),
    "## Labels",
    meanings("label", LABEL_MEANINGS),
    "## Routes",
    meanings("route", ROUTE_MEANINGS),
    "## Fix shapes",
    meanings("fix_shape", SHAPE_MEANINGS),
    "## Harnesses",
    meanings("harness", HARNESS_MEANINGS),
    "## Conventions",
    meanings("convention.recommendation", RECOMMENDATION_MEANINGS),
    "## Cells",
    meanings("result", CELL_MEANINGS),
  );
