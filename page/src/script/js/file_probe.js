// A file input that the page cannot reach, which shows how the browser sees some files.

import { withNodes } from "../../../../snapshot/src/js/dom.js";

/** @type {HTMLInputElement | undefined} */
let fileProbe;

export function newFileProbe() {
  const input = document.createElementNS("http://www.w3.org/1999/xhtml", "input");
  fileProbe = Object.assign(/** @type {HTMLInputElement} */ (input), {
    type: "file",
    multiple: true,
  });
  return withNodes(null, [fileProbe]);
}

/** `action/files.rs` describes the result. */
export async function readFileProbe() {
  const look = async (/** @type {File} */ file) => ({
    type: file.type,
    modified: file.lastModified,
    // A missing file has the size 0, and only reading all of it fails.
    size: await (file.size ? file.slice(0, 1) : file).arrayBuffer().then(
      () => file.size,
      () => null,
    ),
  });
  return Promise.all(Array.from(fileProbe?.files ?? [], look));
}
