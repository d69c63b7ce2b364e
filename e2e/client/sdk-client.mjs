// Connects to symbridge with the official MCP SDK, and relays tool calls for the tests.
// Usage: node sdk-client.mjs legacy|REVISION PROGRAM ARGUMENTS...
// It prints one line about the connection, and then one result for each line of input.
import { createRequire } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";

const require = createRequire(join(process.env.E2E_NODE_PACKAGES, "package.json"));
const { Client } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

const [revision, command, ...args] = process.argv.slice(2);
const mode = revision === "legacy" ? revision : { pin: revision };
const capabilities = { elicitation: { form: {} } };
const client = new Client({ name: "symbridge-tests", version: "0" }, { versionNegotiation: { mode }, capabilities });
// The user agrees to every second question, beginning with the second.
let questions = 0;
client.setRequestHandler("elicitation/create", () => (++questions % 2 ? { action: "decline" } : { action: "accept", content: {} }));
const transport = new StdioClientTransport({ command, args, env: process.env });
await client.connect(transport);

const { tools } = await client.listTools();
const connection = { pid: transport.pid, revision: client.getNegotiatedProtocolVersion(), tools: tools.map((it) => it.name) };
console.log(JSON.stringify(connection));

for await (const line of createInterface({ input: process.stdin })) {
  let progress = 0;
  const result = await client.callTool(JSON.parse(line), { timeout: 300_000, onprogress: () => progress++ });
  console.log(JSON.stringify({ ...result, progress }));
}
await client.close();
