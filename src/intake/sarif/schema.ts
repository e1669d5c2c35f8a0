import * as z from "zod";

// The part of SARIF 2.1.0 that is read. Scanners write null where the standard leaves a key out, so both pass.
const text = z.string().nullish();
const number = z.number().nullish();
const list = <Item extends z.ZodType>(item: Item): z.ZodOptional<z.ZodNullable<z.ZodArray<Item>>> =>
  z.array(item).nullish();

/** GitHub's description of its download writes the bag as a list of one-key objects. */
const Properties = z
  .preprocess(
    (bag) => (Array.isArray(bag) ? Object.fromEntries(bag.flatMap((part) => Object.entries(part ?? {}))) : bag),
    z.record(z.string(), z.unknown()),
  )
  .nullish();

const Message = z.object({ text, id: text, arguments: list(z.unknown()) });

const ArtifactLocation = z.object({ uri: text, uriBaseId: text, index: number });
export type ArtifactLocation = z.infer<typeof ArtifactLocation>;

const Region = z.object({
  startLine: number,
  startColumn: number,
  endColumn: number,
  snippet: z.object({ text }).nullish(),
});
const Location = z.object({
  physicalLocation: z.object({ artifactLocation: ArtifactLocation.nullish(), region: Region.nullish() }).nullish(),
});
export type Location = z.infer<typeof Location>;

const Reference = z.object({
  id: z.coerce.string().nullish(),
  index: number,
  toolComponent: z.object({ name: text, index: number }).nullish(),
});
export type Reference = z.infer<typeof Reference>;

const Rule = z.object({
  id: text,
  properties: Properties,
  messageStrings: z.record(z.string(), Message).nullish(),
  relationships: list(z.object({ target: Reference.nullish() })),
  defaultConfiguration: z
    .object({ level: text, enabled: z.boolean().nullish(), parameters: z.object({ properties: Properties }).nullish() })
    .nullish(),
});
export type Rule = z.infer<typeof Rule>;

const Component = z.object({ name: text, rules: list(Rule) });

const FlowStep = z.object({ location: Location.nullish(), index: number });

const Result = z.object({
  ruleId: text,
  ruleIndex: number,
  rule: Reference.nullish(),
  kind: text,
  level: text,
  baselineState: text,
  message: Message.nullish(),
  locations: list(Location),
  codeFlows: list(z.object({ threadFlows: list(z.object({ locations: list(FlowStep) })) })),
  suppressions: list(z.object({ status: text })),
  partialFingerprints: z.object({ primaryLocationLineHash: text }).nullish(),
  taxa: list(Reference),
  properties: Properties,
});
export type Result = z.infer<typeof Result>;

const Notification = z.object({
  level: text,
  message: Message.nullish(),
  descriptor: Reference.nullish(),
  locations: list(Location),
});

const Run = z.object({
  tool: z.object({ driver: Component, extensions: list(Component) }),
  results: list(Result),
  artifacts: list(z.object({ location: ArtifactLocation.nullish() })),
  originalUriBaseIds: z.record(z.string(), ArtifactLocation).nullish(),
  versionControlProvenance: list(z.object({ revisionId: text })),
  threadFlowLocations: list(FlowStep),
  invocations: list(
    z.object({
      executionSuccessful: z.boolean().nullish(),
      toolExecutionNotifications: list(Notification),
      toolConfigurationNotifications: list(Notification),
    }),
  ),
  properties: Properties,
});
export type Run = z.infer<typeof Run>;

export const Log = z.object({ runs: z.array(Run) });
export type Log = z.infer<typeof Log>;
