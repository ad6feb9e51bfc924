// Gives a page a function that calls into Rust. `bindings.rs` sends this one by itself, so it runs
// among the page's variables and can import nothing.

/**
 * @param {string} name
 * @param {string} channel the function through which Chrome carries a text to us
 * @param {number} patience in milliseconds
 */
export function defineBinding(name, channel, patience) {
  const scope = /** @type {Record<string, any>} */ (globalThis);
  const { stringify } = JSON;
  const calls = `${channel}Calls`;
  if (!scope[calls]) Object.defineProperty(scope, calls, { value: new Map() });
  scope[name] = (/** @type {unknown[]} */ ...values) =>
    new Promise((resolve, reject) => {
      // Chrome reuses the ids of documents, so an answer must not fit another one's call.
      const id = crypto.getRandomValues(new Uint32Array(2)).join();
      const message = stringify({ name, arguments: values }, (_, value) =>
        typeof value === "string" ? value.toWellFormed() : value,
      );
      scope[calls].set(id, { resolve, reject });
      scope[channel](`${id} ${message}`);
      // A timer of the page's own would be taken for work that an action has set off.
      AbortSignal.timeout(patience).addEventListener("abort", () => {
        if (scope[calls].delete(id)) reject(new Error("the binding did not answer"));
      });
    });
}
