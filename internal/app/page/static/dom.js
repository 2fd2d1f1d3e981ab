// Builds elements, and patches the page to match them. A string only ever becomes a text node.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @param {string} name a tag and its classes, as "p.meta.dim"
 * @param {Record<string, string | false | undefined>} attributes "data-key" identifies an element across patches
 * @param {...(Child | Child[])} children
 */
export function h(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  if (classes.length > 0) element.className = classes.join(" ");
  for (const [key, value] of Object.entries(attributes)) if (typeof value === "string") set(element, key, value);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/** @param {string} name a symbol in index.html */
export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("class", `icon ${name}`);
  svg.setAttribute("aria-hidden", "true");
  use.setAttribute("href", `#${name}`);
  svg.append(use);
  return svg;
}

/** @param {Element} element @param {string} name @param {string} value */
function set(element, name, value) {
  // The content security policy refuses a style attribute, and admits the style object.
  if (name === "style") /** @type {HTMLElement} */ (element).style.cssText = value;
  else element.setAttribute(name, value);
}

/** @param {Node} node */
const keyOf = (node) => `${node.nodeName} ${node instanceof Element ? (node.getAttribute("data-key") ?? node.classList[0]) : ""}`;

/**
 * Gives parent these children, and leaves in place every node that it can, so
 * that focus, selection and scroll survive.
 * @param {Element} parent @param {Child[]} children
 */
export function patch(parent, children) {
  const spare = Map.groupBy([...parent.childNodes], keyOf);
  const wanted = [...h("div", {}, children).childNodes].map((fresh) => {
    const old = spare.get(keyOf(fresh))?.shift();
    if (old && !old.isEqualNode(fresh)) update(old, fresh);
    return old ?? fresh;
  });
  for (const left of spare.values()) for (const node of left) node.remove();
  let next = parent.firstChild;
  for (const node of wanted) {
    // Moving a node would blur it, so those before the one with focus go behind it.
    while (next && next !== node && node.contains(document.activeElement)) {
      const passed = next;
      next = passed.nextSibling;
      parent.append(passed);
    }
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** @param {Node} old @param {Node} fresh */
function update(old, fresh) {
  if (!(old instanceof Element && fresh instanceof Element)) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) set(old, name, value);
  patch(old, [...fresh.childNodes]);
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
