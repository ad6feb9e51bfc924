// Seeded random changes to whatever page it runs in. Evaluating this file gives `churn(seed)`.

/** @param {number} seed */
function churn(seed) {
  let state = seed >>> 0;
  /** @param {number} count */
  const below = (count) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * count);
  };
  below(1);
  /** @type {<T>(items: ArrayLike<T>) => T} */
  const pick = (items) => /** @type {any} */ (items[below(items.length)]);
  const word = () => pick(["amber", "birch", "cedar", "delta", "ember", "fjord"]) + below(100);
  /** @type {ShadowRoot[]} */
  const shadows = /** @type {any} */ (window.churnRoots ??= []);
  const frames = [...document.querySelectorAll("iframe")].flatMap((frame) =>
    frame.contentDocument?.body ? [frame.contentDocument.body] : [],
  );
  const roots = [
    document.body,
    ...shadows.filter((root) => root.isConnected && root.ownerDocument.defaultView),
    ...frames,
  ];
  /** @type {(selector?: string) => any} */
  const any = (selector = "*") => {
    const found = (/** @type {ParentNode} */ root) =>
      [...root.querySelectorAll(selector)].filter((one) => !one.matches("script, style"));
    return pick(found(pick(roots))) ?? pick(roots.flatMap(found)) ?? document.createElement("div");
  };
  const small = () =>
    Array.from({ length: 8 }, () => any()).find((one) => one.querySelectorAll("*").length < 40) ??
    document.createElement("div");
  const container = () => any("div, p, li, section, td, form, label, span, a, button, dialog");
  const toggle = (
    /** @type {Element} */ element,
    /** @type {string} */ name,
    /** @type {string} */ value,
  ) =>
    element.hasAttribute(name) && below(2)
      ? element.removeAttribute(name)
      : element.setAttribute(name, value);
  const markup = () =>
    pick([
      `<button>${word()} <b>${word()}</b></button>`,
      `<a href="#${word()}">${word()}</a>`,
      `<p>${word()} <em>${word()}</em> <span>${word()}</span></p>`,
      `<label>${word()} <input value="${word()}"></label>`,
      `<label><input type="checkbox" ${below(2) ? "hidden" : ""}>${word()}</label>`,
      `<label><input type="radio" name="r">${word()}</label>`,
      `<input type="password" aria-label="${word()}"><input type="range"><input type="date">`,
      `<textarea placeholder="${word()}" required></textarea>`,
      `<select ${below(3) ? "" : "multiple"}><option>${word()}<option>${word()}<option>${word()}</select>`,
      `<details><summary>${word()}</summary>${word()}</details>`,
      `<ol><li>${word()}<li>${word()}</ol>`,
      `<table><tr><th>${word()}<td>${word()}<tr><td>${word()}<td>${word()}</table>`,
      `<span style="cursor: pointer">${word()}</span>`,
      `<div class="churn-${below(3)}">${word()}<span class="churn-tip">${word()}</span></div>`,
      `<div style="height: 30px; overflow: auto"><p>${word()}<p>${word()}<p>${word()}</div>`,
      `<div contenteditable>${word()}</div>`,
      `<h3 id="churn-label-${below(3)}">${word()}</h3>`,
      `<dialog><button>${word()}</button></dialog>`,
      `<div popover>${word()}</div>`,
      `<p>${word()}<!-- --> <!-- -->${word()}<span aria-hidden="true">${word()}</span></p>`,
      `<pre>${word()}\n  <a href="#">${word()}</a> <code>${word()}</code></pre>`,
      `<canvas width="20" height="20"></canvas><progress value="1" max="9"></progress>`,
      `<div role="tablist"><b role="tab" aria-controls="churn-id-0">${word()}</b></div><div role="tabpanel" id="churn-id-0"><input></div>`,
      `<input role="combobox" aria-controls="churn-id-1"><div role="listbox" id="churn-id-1"><div role="option" id="churn-id-2">${word()}</div><div role="option">${word()}</div></div>`,
      `<svg width="70" height="70"><title>${word()}</title><a href="#${word()}"><text y="20">${word()}</text></a></svg>`,
      `<fieldset disabled><legend><button>${word()}</button></legend><button>${word()}</button></fieldset>`,
      `<churn-field tabindex="0">${word()}</churn-field><churn-field id="churn-label-${below(3)}"></churn-field>`,
      `<input type="file" multiple id="churn-id-${below(4)}"><label for="churn-id-${below(4)}">${word()}</label>`,
      `<p class="churn-count">${word()}</p><q>${word()}</q>`,
      `<div style="margin-top: 900px; content-visibility: auto"><p>${word()} <a href="#">${word()}</a></div>`,
      `<canvas><button>${word()}</button></canvas><ruby>${word()}<rt>${word()}</ruby>`,
      `<figure><img alt="${word()}" usemap="#churn" width="9" height="9"><figcaption>${word()}</figure><map name="churn"><area href="#" alt="${word()}"></map>`,
      `<div role="tree"><div role="treeitem" tabindex="0" id="churn-id-3">${word()}<div role="group"><div role="treeitem">${word()}</div></div></div></div>`,
      `<span style="display: var(--churn, inline)">${word()} </span> <b> ${word()}</b>`,
    ]);
  const sheet = () => {
    if (!document.adoptedStyleSheets[0]) {
      document.adoptedStyleSheets = [new CSSStyleSheet(), new CSSStyleSheet()];
      document.adoptedStyleSheets[1]?.replaceSync(
        ".churn-tip { display: none } :hover > .churn-tip, :focus + * .churn-tip { display: inline }" +
          ".churn-count::before { counter-increment: churn; content: counter(churn) '. ' }",
      );
    }
    return /** @type {CSSStyleSheet} */ (document.adoptedStyleSheets[0]);
  };
  const declaration = () =>
    pick([
      "display: none",
      "visibility: hidden",
      "display: block",
      "display: inline",
      "display: contents",
      "display: flex",
      "float: left",
      "cursor: pointer",
      "text-transform: uppercase",
      "color: red",
      "position: absolute",
      "white-space: pre",
      "width: 40px",
      "font-size: 30px",
      "list-style: upper-roman",
      "content-visibility: hidden",
      "interactivity: inert",
      "-webkit-text-security: disc",
      "--churn: none",
      "counter-increment: churn 2",
    ]);

  const selector = () =>
    pick(["", "", "", "div > ", ":focus ~ ", ":has(:checked) > ", ":is(p, li) "]) +
    pick([`.churn-${below(3)}`, `.churn-${below(3)} > *`, `#churn-id-${below(4)}`, "b", "[title]"]);
  const anyRule = () => /** @type {CSSStyleRule | undefined} */ (pick(sheet().cssRules));
  const attach = (/** @type {Element} */ host) => {
    const root = host.attachShadow({ mode: pick(["open", "closed"]) });
    root.innerHTML = `<div>${markup()}<slot></slot></div><slot name="churn"></slot>`;
    shadows.push(root);
  };
  if (!customElements.get("churn-field")) {
    class Field extends HTMLElement {
      static formAssociated = true;
      internals = this.attachInternals();
    }
    customElements.define("churn-field", Field);
  }

  /** @type {Record<string, () => unknown>} */
  const changes = {
    textData() {
      const text = [...any("a, p, li, button, span, label, h2, h3, td, option").childNodes].find(
        (node) => node.nodeType === Node.TEXT_NODE,
      );
      if (text) text.data = word();
    },
    textContent: () => (small().textContent = word()),
    insert: () => container().insertAdjacentHTML(pick(["afterbegin", "beforeend"]), markup()),
    insertMore: () => container().insertAdjacentHTML("beforeend", markup() + markup()),
    remove: () => small().remove(),
    move() {
      const [moved, home] = [small(), container()];
      if (
        !moved.contains(home) &&
        !moved.matches("iframe") &&
        !moved.querySelector("iframe") &&
        !home.getRootNode().host
      )
        home.append(moved);
    },
    href: () => toggle(any("a"), "href", `#${word()}`),
    name: () => toggle(small(), pick(["aria-label", "title", "alt", "placeholder"]), word()),
    labelledBy: () =>
      toggle(any("button, input, a, div"), "aria-labelledby", `churn-label-${below(3)}`),
    describedBy: () =>
      toggle(any("button, input, a"), "aria-describedby", `churn-label-${below(3)}`),
    role: () =>
      toggle(
        small(),
        "role",
        pick(["button", "presentation", "heading", "checkbox", "list", "alert", "tab"]),
      ),
    ariaState: () =>
      toggle(
        small(),
        pick([
          "aria-disabled",
          "aria-hidden",
          "aria-expanded",
          "aria-checked",
          "aria-selected",
          "aria-pressed",
          "aria-invalid",
          "aria-current",
          "aria-haspopup",
        ]),
        pick(["true", "false"]),
      ),
    flag: () => small().toggleAttribute(pick(["hidden", "inert"])),
    fieldFlag: () =>
      any("input, select, textarea, button").toggleAttribute(
        pick(["disabled", "readonly", "required"]),
      ),
    ability: () =>
      toggle(
        small(),
        ...pick(
          /** @type {[string, string][]} */ ([
            ["tabindex", "0"],
            ["draggable", "true"],
            ["contenteditable", "true"],
          ]),
        ),
      ),
    inlineStyle: () => toggle(small(), "style", declaration()),
    className: () => small().classList.toggle(`churn-${below(3)}`),
    addRule: () =>
      sheet().insertRule(
        below(3)
          ? `.churn-${below(3)} { ${declaration()} }`
          : `.churn-${below(3)}::before { content: "${word()}" }`,
      ),
    nestedRule() {
      const outer = small();
      const place = (/** @type {Element | null} */ one) =>
        one?.parentNode
          ? `${one.localName}:nth-child(${[...one.parentNode.children].indexOf(one) + 1})`
          : "*";
      const inner = place(pick(outer.querySelectorAll("*")));
      sheet().insertRule(
        `${place(outer.parentElement)} > ${place(outer)} { ${declaration()}; ${inner} { ${declaration()} } }`,
      );
    },
    removeRule: () => sheet().cssRules.length && sheet().deleteRule(below(sheet().cssRules.length)),
    value: () =>
      (any("input:not([type=file]), textarea").value = pick([word(), "", "7", "2031-03-09"])),
    checked: () =>
      (any("input[type=checkbox], input[type=radio]")[pick(["checked", "indeterminate"])] =
        !below(2)),
    choose: () => (any("select").selectedIndex = below(3)),
    validity: () => any("input").setCustomValidity?.(pick(["", "wrong"])),
    focus: () => any("a, button, input, select, [tabindex], [contenteditable]").focus(),
    blur: () => /** @type {HTMLElement} */ (document.activeElement).blur(),
    scroll: () => any().scrollIntoView(),
    details: () => (any("details").open = !below(2)),
    dialog() {
      const [open, closed] = [any("dialog[open]"), any("dialog:not([open])")];
      if (open.open) open.close();
      else if (closed.isConnected && !below(3)) closed[pick(["show", "showModal"])]();
    },
    popover() {
      const popover = any("[popover]");
      if (popover.isConnected) popover.togglePopover();
    },
    listener: () => (small().onclick = below(3) ? () => {} : null),
    shadow() {
      const host = document.createElement("div");
      host.innerHTML = markup();
      attach(host);
      container().append(host);
    },
    lateShadow() {
      const host = any("p, span, h3");
      if (!shadows.some((root) => root.host === host)) attach(host);
    },
    shadowRule() {
      const own = new CSSStyleSheet();
      own.replaceSync(`${pick(["div", ":host", "::slotted(*)"])} { ${declaration()} }`);
      const root = pick(shadows.filter(({ ownerDocument }) => ownerDocument === document));
      if (root) root.adoptedStyleSheets = below(3) ? [own] : [];
    },
    slot: () =>
      pick(pick(shadows)?.host.children ?? [])?.setAttribute("slot", pick(["", "churn", "x"])),
    selectorRule: () =>
      sheet().insertRule(
        `${selector()}${pick(["", "", "::after", "::marker", "::first-letter"])} { ${declaration()}; content: "${word()}" }`,
      ),
    editRule() {
      const rule = anyRule();
      if (rule && below(2)) rule.style.cssText = declaration();
      else if (rule) rule.selectorText = selector();
    },
    switchSheet: () => (sheet().disabled = !below(3)),
    animate() {
      const [name = "", value] = declaration().split(": ");
      const frame = { [name.replace(/(?<=\w)-(\w)/g, (_, letter) => letter.toUpperCase())]: value };
      if (below(3)) small().animate([frame, frame], { fill: "forwards" });
      else pick(document.getAnimations())?.cancel();
    },
    internals() {
      const { internals } = any("churn-field");
      if (below(2)) internals?.setValidity({ customError: !below(2) }, "wrong");
      else if (internals)
        internals[pick(["role", "ariaLabel"])] = pick(["textbox", "button", null]);
    },
    files() {
      const list = new DataTransfer();
      for (let left = below(4); left > 0; left--) list.items.add(new File([], "a.txt"));
      any("[type=file]").files = list.files;
    },
    svgLink: () => ((any("svg a").href ?? {}).baseVal = `#${word()}`),
    legend: () => any("fieldset").insertAdjacentHTML("afterbegin", `<legend>${word()}</legend>`),
    id: () => toggle(small(), "id", `churn-id-${below(4)}`),
    relation: () =>
      toggle(
        pick([small(), any(":focus, [role]")]),
        pick(["aria-activedescendant", "aria-owns", "aria-labelledby", "for"]),
        `churn-id-${below(4)}`,
      ),
    type: () => any("input").setAttribute("type", pick(["text", "checkbox", "hidden", "button"])),
    number: () => toggle(any("ol, li"), pick(["start", "value", "reversed"]), `${below(9)}`),
    frame() {
      if (frames.length > 1) return any("iframe").remove();
      const frame = document.createElement("iframe");
      frame.srcdoc = `<div>${markup()}${markup()}</div>`;
      document.body.append(frame);
      return new Promise((resolve) => (frame.onload = resolve));
    },
    title: () => (document.title = word()),
    address: () => location.protocol === "about:" || history.replaceState(null, "", `#${word()}`),
  };
  const name = pick(Object.keys(changes));
  return Promise.resolve(changes[name]?.()).then(() => name);
}
