// The calls that `sections/calls.mjs` times, and the panel of controls that they work on.

import { join } from "node:path";

import { scratch } from "./processes.mjs";

/** @typedef {{url: string, turn: number, word: string}} Turn */
/** @typedef {[tool: string, values: Record<string, unknown>, ...shell: string[]]} Call */
/** @typedef {(turn: Turn) => Call[]} Tool */
/** @typedef {(page: import("playwright-core").Page, turn: Turn) => Promise<unknown>} Method */

export const WORDS = ["amber", "birch", "cedar"];
export const FILE = join(scratch, "notes.txt");
export const STATE = join(scratch, "state.json");
export const PANEL = `<div style="position: fixed; top: 0; right: 0; z-index: 99999; background: white" oninput="said.textContent++">
  <button id="press" onclick="said.textContent++">Benchmark step</button> <output id="said">0</output>
  <button id="ask" onclick="confirm('Sure?'); said.textContent++">Ask</button>
  <input id="note" aria-label="Note"> <input id="tick" type="checkbox" aria-label="Tick"> <input id="file" type="file">
  <select id="pick" aria-label="Pick"><option>none${WORDS.map((word) => `<option>${word}`).join("")}</select>
  <p id="card" draggable="true">Card</p>
  <p id="tray" ondragover="event.preventDefault()" ondrop="event.preventDefault(); said.textContent++">Tray</p>
  <ul id="stock" style="height: 50px; overflow: auto"><li>Quinces<li style="height: 400px">Medlars</ul>
</div><script>console.log("ready")</script>`;

/** A call whose values are the shell command's arguments, in order. @type {(tool: string, values?: Record<string, unknown>, command?: string) => Call} */
const call = (tool, values = {}, command = tool.replaceAll("_", "-")) => [
  tool,
  values,
  command,
  ...Object.values(values).flat().map(String),
];
/** The same, where they are its flags. @type {(tool: string, values: Record<string, unknown>) => Call} */
const flagged = (tool, values) => [
  tool,
  values,
  tool.replaceAll("_", "-"),
  ...Object.entries(values).map(
    ([name, value]) => `--${name.replace(/[A-Z]/g, "-$&").toLowerCase()}=${value}`,
  ),
];
const SNAPSHOT = call("snapshot");
const BACK = call("navigate_back", {}, "back");
const PRESS = call("press_key", { key: "a" }, "press");
const type = (/** @type {string} */ text) => call("type", { target: "#note", text }, "fill");
/** @type {(pattern: string) => Call} */
const route = (pattern) => ["route", { pattern, body: "{}" }, "route", pattern, "--body", "{}"];
/** @type {(word: string, turn: number) => Call} */
function fillForm(word, turn) {
  const fields = [
    { target: "#note", name: "Note", type: "textbox", value: word },
    { target: "#tick", name: "Tick", type: "checkbox", value: `${turn % 2 === 0}` },
  ];
  return ["fill_form", { fields }, "fill-form", ...fields.map((field) => JSON.stringify(field))];
}

/** @type {(store: string, key: string) => Record<string, Tool>} */
function storage(store, key) {
  const set = (/** @type {string} */ value) => call(`${store}_set`, { [key]: "tree", value });
  return {
    [`${store}_set`]: ({ word }) => [set(word)],
    [`${store}_get`]: () => [call(`${store}_get`, { [key]: "tree" })],
    [`${store}_list`]: () => [call(`${store}_list`)],
    [`${store}_delete`]: ({ word }) => [set(word), call(`${store}_delete`, { [key]: "tree" })],
    [`${store}_clear`]: ({ word }) => [set(word), call(`${store}_clear`)],
  };
}

/**
 * The tools that a row's name has are timed. Its other calls prepare those, or undo them.
 * @type {Record<string, Tool>}
 */
// prettier-ignore
export const TOOLS = {
  navigate: ({ url, turn }) => [call("navigate", { url: `${url}?${turn}` })],
  snapshot: () => [SNAPSHOT],
  find: () => [call("find", { text: "Benchmark" })],
  click: () => [call("click", { target: "#press" })],
  hover: ({ turn }) => [call("hover", { target: turn % 2 ? "#card" : "#tray" })],
  type: ({ word }) => [type(word)],
  "type + snapshot": ({ word }) => [type(word), SNAPSHOT],
  "type slowly": ({ word }) => [["type", { target: "#note", text: word, slowly: true }, "fill", "#note", word, "--slowly"]],
  press_key: () => [PRESS],
  "press_key + snapshot": () => [PRESS, SNAPSHOT],
  insert_text: ({ word }) => [call("insert_text", { text: word })],
  fill_form: ({ word, turn }) => [fillForm(word, turn)],
  "fill_form + snapshot": ({ word, turn }) => [fillForm(word, turn + 1), SNAPSHOT],
  select_option: ({ word }) => [call("select_option", { target: "#pick", values: [word] }, "select")],
  check: ({ turn }) => [["check", { target: "#tick", off: turn % 2 === 1 }, "check", "#tick", ...(turn % 2 ? ["--off"] : [])]],
  focus: ({ turn }) => [call("focus", { target: turn % 2 ? "#note" : "#press" })],
  drag: () => [call("drag", { startTarget: "#card", endTarget: "#tray" })],
  drop: () => [call("drop", { target: "#tray", paths: [FILE] })],
  file_upload: () => [call("click", { target: "#file" }), call("file_upload", { paths: [FILE] }, "upload")],
  handle_dialog: () => [call("click", { target: "#ask" }), call("handle_dialog", { accept: true }, "dialog")],
  scroll: ({ turn }) => [["scroll", { target: "#stock", down: turn % 2 ? -9 : 10 }, "scroll", "#stock", `--down=${turn % 2 ? -9 : 10}`]],
  evaluate: () => [call("evaluate", { function: "() => document.title" }, "eval")],
  wait_for: () => [flagged("wait_for", { text: "Benchmark step" })],
  wait: () => [call("wait", { target: "#press" })],
  take_screenshot: () => [["take_screenshot", {}, "screenshot", "page.png"]],
  pdf_save: () => [call("pdf_save", {}, "pdf")],
  resize: ({ turn }) => [call("resize", { width: 1200 + turn, height: 700 })],
  emulate_media: ({ turn }) => [flagged("emulate_media", { colorScheme: turn % 2 ? "dark" : "light" })],
  tabs: () => [call("tabs", { action: "list" })],
  console_messages: () => [call("console_messages", {}, "console")],
  network_requests: () => [call("network_requests", {}, "requests")],
  network_request: () => [call("network_request", { index: 1 }, "request")],
  downloads: () => [call("downloads")],
  mouse_move_xy: ({ turn }) => [call("mouse_move_xy", { x: 1 + turn, y: 1 })],
  mouse_click_xy: () => [call("mouse_click_xy", { x: 1, y: 1 })],
  "mouse_down + mouse_up": () => [call("mouse_down"), call("mouse_up")],
  mouse_drag_xy: () => [call("mouse_drag_xy", { startX: 1, startY: 1, endX: 20, endY: 1 })],
  mouse_wheel: () => [call("mouse_wheel", { deltaX: 0, deltaY: 100 })],
  generate_locator: () => [call("generate_locator", { target: "#press" })],
  verify_element_visible: () => [call("verify_element_visible", { role: "button", accessibleName: "Benchmark step" })],
  verify_text_visible: () => [call("verify_text_visible", { text: "Quinces" })],
  verify_list_visible: () => [["verify_list_visible", { element: "Stock", target: "#stock", items: ["Quinces"] }, "verify-list-visible", "#stock", "Quinces"]],
  verify_value: ({ word }) => [type(word), ["verify_value", { element: "Note", target: "#note", type: "textbox", value: word }, "verify-value", "#note", "textbox", word]],
  ...storage("cookie", "name"),
  ...storage("localstorage", "key"),
  ...storage("sessionstorage", "key"),
  storage_state: () => [call("storage_state")],
  set_storage_state: () => [call("set_storage_state", { filename: STATE })],
  route: ({ turn }) => [route(`**/none-${turn}`)],
  route_list: () => [call("route_list")],
  unroute: () => [route("**/none"), call("unroute")],
  network_state_set: ({ turn }) => [call("network_state_set", { state: turn % 2 ? "offline" : "online" })],
  get_config: () => [call("get_config")],
  "start_tracing + stop_tracing": () => [call("start_tracing"), call("stop_tracing")],
  reload: () => [call("network_state_set", { state: "online" }), call("reload")],
  navigate_back: ({ url, turn }) => [call("navigate", { url: `${url}?back${turn}` }), BACK],
  navigate_forward: () => [call("navigate_forward", {}, "forward"), BACK],
};

/** `tests/examples/bench.rs` has each one's twin. @type {Record<string, Method>} */
export const METHODS = {
  goto: (page, { url, turn }) => page.goto(`${url}?${turn}`),
  click: (page) => page.click("#press"),
  hover: (page, { turn }) => page.hover(turn % 2 ? "#card" : "#tray"),
  fill: (page, { word }) => page.fill("#note", word),
  type_text: (page, { word }) => page.locator("#note").pressSequentially(word),
  press: (page) => page.keyboard.press("a"),
  check: (page, { turn }) => page.setChecked("#tick", turn % 2 === 0),
  select: (page, { word }) => page.selectOption("#pick", word),
  drag: (page) => page.dragAndDrop("#card", "#tray"),
  upload: (page) => page.setInputFiles("#file", FILE),
  evaluate: (page) => page.evaluate("document.title"),
  inner_text: (page) => page.innerText("#said"),
  is_visible: (page) => page.isVisible("#said"),
  count: (page) => page.locator("a").count(),
  content: (page) => page.content(),
  screenshot: (page) => page.screenshot(),
};
