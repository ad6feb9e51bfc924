// What the benchmark does to a page between two reads.

/**
 * A script that gives a link, or in an app a label or cell, the text "Changed" and this number.
 * @param {number} number each picks another element
 */
export function smallChange(number) {
  return `{
    const all = document.querySelectorAll("a[href], label, [role=gridcell], .jp-LauncherCard-label p");
    const isInEveryTree = (one) => one.checkVisibility() && !one.closest("[aria-hidden=true]") && !one.ariaLabel;
    const shown = [...all].filter((one) => isInEveryTree(one) && one.innerText.trim() && !one.querySelector("input"));
    shown[((shown.length >> 1) + ${number}) % shown.length].textContent = "Changed ${number}";
  }`;
}

export const NEVER_STOP = `{
  const links = [...document.links].filter((link) => link.checkVisibility());
  let tick = 0;
  setInterval(() => (links[(++tick * 7) % links.length].textContent = "Tick " + tick), 16);
  new Promise((running) => setTimeout(running, 100));
}`;
