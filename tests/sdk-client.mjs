// Drives `axref mcp` with the official MCP SDK, and compares its tools with Playwright MCP's.
// Usage: node tests/sdk-client.mjs AXREF, in a folder that holds chess.html.

import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const CAPS = "--caps=vision,pdf,network,storage,testing";
// docs/mcp.md lists these.
const LACKING = [
  ["browser_evaluate", "format"],
  ["browser_take_screenshot", "omitBackground"],
];
const rivalProgram = fileURLToPath(
  new URL("../node_modules/@playwright/mcp/cli.js", import.meta.url),
);

async function connect(command, ...args) {
  const client = new Client({ name: "axref-test", version: "1" });
  await client.connect(new StdioClientTransport({ command, args, env: process.env }));
  return client;
}

async function toolsOf(...command) {
  const client = await connect(...command);
  const { tools } = await client.listTools();
  await client.close();
  return new Map(tools.map((tool) => [tool.name, tool.inputSchema]));
}

/** Everything that `theirs` allows, `ours` must allow. */
function assertAccepts(ours, theirs, path) {
  assert.ok(ours, `${path} is missing`);
  if (theirs.anyOf)
    return theirs.anyOf.forEach((option, index) =>
      assertAccepts(ours.anyOf?.[index], option, path),
    );
  assert.ok(
    ours.type === theirs.type || (ours.type === "number" && theirs.type === "integer"),
    `${path} is ${ours.type}`,
  );
  assert.ok(
    !ours.enum || theirs.enum?.every((value) => ours.enum.includes(value)),
    `${path} lacks a value`,
  );
  assert.ok(ours.minimum === undefined && ours.maximum === undefined, `${path} is bounded`);
  for (const name of ours.required ?? [])
    assert.ok(theirs.required?.includes(name), `${path}.${name} is required`);
  for (const [name, schema] of Object.entries(theirs.properties ?? {}))
    assertAccepts(ours.properties[name], schema, `${path}.${name}`);
  if (theirs.items) assertAccepts(ours.items, theirs.items, `${path}[]`);
}

/** Arguments with every parameter, taking the nth choice wherever there are several. */
function sample(schema, nth) {
  if (schema.anyOf) return sample(schema.anyOf[nth % schema.anyOf.length], nth);
  if (schema.enum) return schema.enum[nth % schema.enum.length];
  if (schema.type === "array") return [sample(schema.items, nth)];
  if (schema.type === "object")
    return Object.fromEntries(
      Object.entries(schema.properties ?? {}).map(([name, one]) => [name, sample(one, nth)]),
    );
  return { string: "x", number: 1, integer: 1, boolean: true, null: null }[schema.type];
}

const axref = process.argv[2];
for (const flags of [[], [CAPS]]) {
  const [ours, theirs] = [
    await toolsOf(axref, "mcp", ...flags),
    await toolsOf(process.execPath, rivalProgram, ...flags),
  ];
  assert.ok(theirs.delete("browser_run_code_unsafe"));
  assert.ok(ours.delete("browser_scroll"));
  assert.deepEqual([...ours.keys()].sort(), [...theirs.keys()].sort());
  // Without a browser every call fails at once, and the message tells whether its arguments passed.
  const browserless = await connect(axref, "mcp", "--executable-path=/no/browser", ...flags);
  for (const [name, schema] of theirs) {
    for (const [tool, lacking] of LACKING) if (tool === name) delete schema.properties[lacking];
    assertAccepts(ours.get(name), schema, name);
    for (let nth = 0; nth < 5; nth++) {
      assert.doesNotMatch(
        (await browserless.callTool({ name, arguments: sample(schema, nth) })).content[0].text,
        /arguments of/,
      );
    }
  }
  await browserless.close();
}

const client = await connect(axref, "mcp", "--headless", "--isolated");
async function call(tool, values) {
  const { content, isError } = await client.callTool({
    name: `browser_${tool}`,
    arguments: values,
  });
  assert.ok(!isError, content[0].text);
  return content[0].text;
}
const page = await call("navigate", { url: "chess.html" });
const ref = (name) => page.match(new RegExp(`"${name}" \\[ref=(\\w+)`))[1];
const read = async (name, source) =>
  JSON.parse((await call("evaluate", { target: ref(name), function: source })).split("\n")[1]);
await call("click", { target: ref("New game") });
assert.equal(await read("Board", "board => board.dataset.turn"), "white");
await call("click", { ref: ref("e2"), element: "the king's pawn" });
assert.match(await call("click", { target: ref("e4") }), /Black to move/);
assert.equal(await read("Board", "board => board.dataset.turn"), "black");
assert.deepEqual(
  [
    await read("e2", "square => square.textContent"),
    await read("e4", "square => square.textContent"),
  ],
  ["", "♙"],
);
await client.close();
console.log("passed");
