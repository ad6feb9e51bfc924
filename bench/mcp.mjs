// An MCP server with a client of it.

import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

import { root, scratch } from "./processes.mjs";

export const PLAYWRIGHT_MCP = [process.execPath, join(root, "node_modules/@playwright/mcp/cli.js")];

/**
 * @param {string[]} command
 * @param {string} endpoint the browser that it attaches to
 */
export async function startServer([command = "", ...words], endpoint, cwd = scratch) {
  const args = [...words, "--cdp-endpoint", endpoint];
  const transport = new StdioClientTransport({ command, args, cwd });
  const client = new Client({ name: "axref-bench", version: "1" });
  await client.connect(transport);
  /** @type {(tool: string, values: Record<string, unknown>) => Promise<string>} */
  const call = async (tool, values) => {
    const reply = await client.callTool({ name: `browser_${tool}`, arguments: values });
    const parts = /** @type {{text?: string}[]} */ (reply.content);
    const text = parts.map((part) => part.text).join("\n");
    if (reply.isError) throw new Error(`${command}, ${tool}: ${text}`);
    return text;
  };
  return { client, call, pid: transport.pid };
}
