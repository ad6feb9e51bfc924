// Gives files that were sent as bytes to a file input, or drops them on an element. It is called by
// itself, on an element of any world.

/**
 * Says whether they were taken.
 * @this {Element}
 * @param {{name: string, type: string, lastModified: number, base64: string}[]} files
 * @param {[string, string][]} texts each with its MIME type
 * @param {boolean} drops
 */
export function sendFiles(files, texts, drops) {
  const dataTransfer = new DataTransfer();
  for (const { name, base64, ...options } of files) {
    const binary = atob(base64);
    const bytes = new Uint8Array(binary.length);
    for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
    dataTransfer.items.add(new File([bytes], name, options));
  }
  for (const [type, text] of texts) dataTransfer.setData(type, text);
  const flags = { bubbles: true, cancelable: true, composed: true };
  const { x, y, width, height } = this.getBoundingClientRect();
  const init = { ...flags, dataTransfer, clientX: x + width / 2, clientY: y + height / 2 };
  const hit = drops ? this.ownerDocument.elementFromPoint(init.clientX, init.clientY) : null;
  const target = hit && this.contains(hit) ? hit : this;
  if (target.matches("input[type=file]")) {
    /** @type {HTMLInputElement} */ (target).files = dataTransfer.files;
    for (const type of ["input", "change"]) target.dispatchEvent(new Event(type, flags));
    return true;
  }
  const isAllowed = (/** @type {string} */ type) =>
    !target.dispatchEvent(new DragEvent(type, init));
  isAllowed("dragenter");
  const takes = isAllowed("dragover");
  isAllowed(takes ? "drop" : "dragleave");
  return takes;
}
