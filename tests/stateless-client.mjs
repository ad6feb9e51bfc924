// Drives `axref mcp --port` with the official client 2, which may use no session.
// Usage: node tests/stateless-client.mjs URL, where the server's folder holds chess.html.

import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

for (const options of [{}, { versionNegotiation: { mode: "auto" } }]) {
  const client = new Client({ name: "axref-test", version: "1" }, options);
  await client.connect(new StreamableHTTPClientTransport(new URL(process.argv[2])));
  const call = async (name, values) =>
    (await client.callTool({ name, arguments: values })).content[0].text;
  await call("browser_navigate", { url: "chess.html" });
  // More calls than the server has seats.
  for (let count = 0; count < 70; count++)
    assert.match(await call("browser_find", { text: "New game" }), /button "New game"/);
  console.log(client.getNegotiatedProtocolVersion());
  await client.close();
}
