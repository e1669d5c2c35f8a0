import type { AgentSettings } from "../../model/agent.ts";

/** A self-signed certificate with which the loopback listeners answer HTTPS. */
export async function makeCertificate(): Promise<NonNullable<AgentSettings["certificate"]>> {
  const { generate } = (await import("selfsigned")).default;
  const made = await generate([{ name: "commonName", value: "localhost" }], { keyType: "ec", algorithm: "sha256" });
  return { key: made.private, cert: made.cert };
}
