// Tells whether an action left work behind in the page, without patching anything in it.

let [lastTimer, lastFrame, mutated] = [0, 0, false];
const mutations = new MutationObserver(() => {
  mutated = true;
  mutations.disconnect();
});

/** All worlds draw ids from the same counters, so a gap shows that the page asked for one. */
function takeStir() {
  const [timer, frame] = [setTimeout(() => {}), requestAnimationFrame(() => {})];
  clearTimeout(timer);
  cancelAnimationFrame(frame);
  const stir = { timers: timer > lastTimer + 1, frames: frame > lastFrame + 1, mutated };
  [lastTimer, lastFrame, mutated] = [timer, frame, false];
  return stir;
}

function markCalm() {
  mutations.disconnect();
  takeStir();
}

/** Lets the tasks run that are already queued. Timers would not do: a hidden tab delays them. */
async function stirSinceLast() {
  const { port1, port2 } = new MessageChannel();
  await new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(null);
  });
  port1.close();
  mutations.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  return takeStir();
}
