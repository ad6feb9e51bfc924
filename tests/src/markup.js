// Seeded markup that mixes tags, roles, states and ways to be named. Evaluating this file gives `markup(seed)`.

/** @param {number} seed */
function markup(seed) {
  let state = seed >>> 0;
  /** @param {number} count */
  const below = (count) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * count);
  };
  /** @type {(items: string | string[]) => string} */
  const pick = (items) => {
    const all = typeof items === "string" ? items.split(" ") : items;
    return all[below(all.length)] ?? "";
  };
  const word = () => pick("amber birch cedar delta ember fjord") + below(100);
  let ids = 0;
  const naming = () =>
    pick([
      "",
      "",
      "",
      `aria-label="${word()}"`,
      `aria-label=" "`,
      `title="${word()}"`,
      `aria-labelledby="label-${below(5)}"`,
      `aria-labelledby="label-${below(5)} label-${below(5)}" aria-label="${word()}"`,
    ]);
  const states = () =>
    below(2)
      ? ""
      : `aria-${pick("checked pressed expanded selected disabled invalid required readonly")}=${pick("true true false mixed")}`;
  const extras = () => `${naming()} ${states()}`;
  /** @type {(depth?: number) => string} */
  const phrase = (depth = 0) =>
    depth > 1
      ? word()
      : pick([
          word(),
          `${word()} ${phrase(depth + 1)}`,
          `<b>${phrase(depth + 1)}</b>${word()}`,
          `<span class="${pick("upper before block")}">${phrase(depth + 1)}</span> ${word()}`,
          `${word()}<span ${pick(["hidden", "style='visibility: hidden'"])}>${word()}</span>`,
          `<img width=9 height=9 alt="${below(3) ? word() : ""}">${word()}`,
          `<svg width=9 height=9><title>${word()}</title></svg>`,
          `<span aria-label="${word()}">${word()}</span>`,
          `${word()}<br>${word()}`,
        ]);
  const field = (id = "") =>
    pick([
      `<input ${id} ${extras()} type=${pick("text search number email checkbox radio range submit reset date file")} ${pick("disabled checked required readonly x x")}>`,
      `<input ${id} ${naming()} placeholder="${word()}" ${pick(["", "list=choices", `value=${word()}`])}>`,
      `<select ${id} ${naming()} ${pick("multiple disabled x x")}><option>${word()}<option selected>${word()}</select>`,
      `<textarea ${id} ${extras()}>${word()}</textarea>`,
      `<button ${id} ${extras()} ${pick("disabled x x")}>${phrase()}</button>`,
    ]);
  const within = (/** @type {string} */ outer, /** @type {string} */ inner) =>
    `<div role=${outer} ${naming()}><div role=${inner} ${extras()}>${phrase()}</div><div role=${inner}>${word()}</div></div>`;
  /** @type {(depth: number) => string} */
  const block = (depth) => {
    const inner = () => (depth > 1 ? phrase() : block(depth + 1) + block(depth + 1));
    const tagged = (/** @type {string} */ tag, contents = inner()) =>
      `<${tag} ${naming()}>${contents}</${tag}>`;
    const makers = [
      () => `<a href=#${word()} ${extras()} ${pick("role=none role=button x x")}>${phrase()}</a>`,
      () => tagged(pick("h1 h2 h4"), phrase()),
      () => tagged(pick("header footer aside nav section article form search figure")),
      () => field(),
      () => `<a onclick=0>${phrase()}</a>`,
      () => `<label>${phrase()} ${field()} ${word()}</label>`,
      () => `<label for=field-${++ids}>${phrase()}</label>${field(`id=field-${ids}`)}`,
      () => `<fieldset ${pick("disabled x")}><legend>${phrase()}</legend>${field()}</fieldset>`,
      () => `<details ${pick("open x")}><summary>${phrase()}</summary><p>${word()}</details>`,
      () =>
        `<div role="${pick("button link checkbox switch radio heading menuitem slider textbox region img")}" ${extras()} ${pick("tabindex=0 x")}>${phrase()}</div>`,
      () => `<span role="unknown ${pick("button link")}" ${extras()}>${phrase()}</span>`,
      () => within("listbox", "option"),
      () => within("tablist", "tab"),
      () => within("menu", pick("menuitem menuitemcheckbox menuitemradio")),
      () => within("tree", "treeitem"),
      () =>
        `<table ${pick("role=grid role=none x")}><caption>${word()}</caption><tr><th>${word()}<td>${phrase()}<tr><td>${word()}<td>${field()}</table>`,
      () => `<div aria-disabled=true>${field()}</div>`,
      () =>
        `<div role=checkbox tabindex=0>${word()} <input value=${word()}> <select><option>${word()}</select></div>`,
      () => `<div contenteditable ${naming()}>${word()}</div>`,
    ];
    return `<div>${makers[below(makers.length)]?.()}</div>`;
  };
  return `<style>.upper { text-transform: uppercase } .before::before { content: "new " } .block { display: block }</style>
    <p id=label-0>${phrase()}<p id=label-1 hidden>${word()}<p id=label-2 aria-label=${word()}>${word()}</p>
    <input id=label-3 value=${word()}><datalist id=choices><option>${word()}</datalist>
    ${Array.from({ length: 40 }, () => block(0)).join("")}`;
}
