// Describes elements, and patches the page to match. A string only ever becomes a text node.

/**
 * @typedef {Record<string, string | false | undefined>} Attributes "data-key" identifies an element across patches
 * @typedef {{key: string, tag: string, attributes: Attributes, children: Child[]}} Shape
 * @typedef {{key: string, inputs: string, build: () => Shape}} Memo
 * @typedef {Shape | Memo | string | false | null | undefined} Child
 */

/** What each node was last drawn from. @type {WeakMap<Node, {key: string, attributes?: Attributes, inputs?: string}>} */
const drawn = new WeakMap();

/**
 * @param {string} name a tag and its classes, as "p.meta.dim"
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 * @returns {Shape}
 */
export function h(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  return {
    key: `${tag} ${attributes["data-key"] ?? classes[0]}`,
    tag,
    attributes: { class: classes.length > 0 && classes.join(" "), ...attributes },
    children: children.flat(),
  };
}

/**
 * An element that is neither built nor touched while its inputs stay the same.
 * @param {string} key @param {unknown} inputs all that build reads @param {() => Shape} build
 * @returns {Memo}
 */
export const memo = (key, inputs, build) => ({ key, inputs: JSON.stringify(inputs), build });

/** @param {string} name a symbol in index.html */
export const icon = (name) => h(`svg.icon.${name}`, { "aria-hidden": "true" }, h("use", { href: `#${name}` }));

/**
 * Gives parent these children, and leaves in place every node that it can, so
 * that focus, selection and scroll survive.
 * @param {Element} parent @param {Child[]} children
 */
export function patch(parent, children) {
  const spare = Map.groupBy([...parent.childNodes], (node) => drawn.get(node)?.key);
  const wanted = children.flatMap((child) => {
    if (!child) return [];
    return [draw(child, spare.get(typeof child === "string" ? "text" : child.key)?.shift())];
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

/** @param {Shape | Memo | string} child @param {ChildNode} [old] @returns {ChildNode} */
function draw(child, old) {
  if (typeof child === "string") {
    const text = old ?? document.createTextNode(child);
    if (text.nodeValue !== child) text.nodeValue = child;
    drawn.set(text, { key: "text" });
    return text;
  }
  const before = old && drawn.get(old);
  const inputs = "inputs" in child ? child.inputs : undefined;
  if (old && inputs && before?.inputs === inputs) return old;
  const { tag, attributes, children } = "build" in child ? child.build() : child;
  const element = /** @type {HTMLElement} */ (old ?? create(tag));
  patch(element, children);
  for (const name of Object.keys({ ...before?.attributes, ...attributes })) {
    if (attributes[name] !== before?.attributes?.[name]) set(element, name, attributes[name]);
  }
  if (element instanceof HTMLSelectElement && element.value !== attributes.value) element.value = attributes.value || "";
  drawn.set(element, { key: child.key, attributes, inputs });
  return element;
}

/** @param {string} tag */
const create = (tag) => (tag === "svg" || tag === "use" ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag));

/** @param {HTMLElement} element @param {string} name @param {string | false | undefined} value */
function set(element, name, value) {
  if (name === "value" && element instanceof HTMLInputElement) {
    if (element.value !== value) element.value = value || "";
  } else if (typeof value !== "string") {
    element.removeAttribute(name);
  } else if (name === "style") {
    element.style.cssText = value; // the content security policy refuses the attribute
  } else {
    element.setAttribute(name, value);
  }
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} selector @param {ParentNode} [within] */
export const all = (selector, within = document) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
