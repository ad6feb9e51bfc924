// Drives `axref mcp --port` with the official client 2, in its default mode.
// Usage: node tests/http-client.mjs URL, where the server's folder holds chess.html.

import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const client = new Client({ name: "axref-test", version: "1" });
await client.connect(new StreamableHTTPClientTransport(new URL(process.argv[2])));
const call = async (name, values) =>
  (await client.callTool({ name, arguments: values })).content[0].text;
await call("browser_navigate", { url: "chess.html" });
// More calls than the server has seats.
for (let count = 0; count < 70; count++)
  assert.match(await call("browser_find", { text: "New game" }), /button "New game"/);
await client.close();
console.log("passed");
