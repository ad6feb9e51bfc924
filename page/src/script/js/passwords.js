// Tells what the password fields hold at the moments when a page may send them. A person or a script
// may fill and send a form between two of our reads.

/** @param {(password: string) => void} tell */
export function watchPasswords(tell) {
  /** @type {WeakMap<HTMLInputElement, string>} */
  const told = new WeakMap();
  /** @param {Event} event */
  const look = (event) => {
    const [target] = event.composedPath();
    const root = /** @type {ParentNode} */ (
      target instanceof Node ? target.getRootNode() : document
    );
    for (const field of root.querySelectorAll("input[type=password]")) {
      if (!(field instanceof HTMLInputElement) || (told.get(field) ?? "") === field.value) continue;
      told.set(field, field.value);
      tell(field.value);
    }
  };
  for (const type of ["change", "click", "submit", "formdata"]) addEventListener(type, look, true);
}
