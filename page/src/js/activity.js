// Tells whether an action left work behind in the page, without patching anything in it.

let lastTimer = 0;
let lastFrame = 0;
let mutated = false;
const mutations = new MutationObserver(() => {
  mutated = true;
  mutations.disconnect();
});

/** All worlds draw ids from the same counters, so a gap shows that the page asked for one. */
function sample() {
  const timer = setTimeout(() => {});
  const frame = requestAnimationFrame(() => {});
  clearTimeout(timer);
  cancelAnimationFrame(frame);
  const activity = { timers: timer > lastTimer + 1, frames: frame > lastFrame + 1, mutated };
  lastTimer = timer;
  lastFrame = frame;
  mutated = false;
  return activity;
}

export function resetActivity() {
  mutations.disconnect();
  sample();
}

/** Lets the tasks run that are already queued. Timers would not do: a hidden tab delays them. */
export async function takeActivity() {
  const { port1, port2 } = new MessageChannel();
  await new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(null);
  });
  port1.close();
  mutations.observe(document, {
    subtree: true,
    childList: true,
    characterData: true,
    attributes: true,
  });
  return sample();
}

export function documentInfo() {
  return { url: location.href, title: document.title, readyState: document.readyState };
}
