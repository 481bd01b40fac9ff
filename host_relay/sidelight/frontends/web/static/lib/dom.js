// Views return plain trees, and `render` changes only what differs, which keeps focus, scroll and
// selections. A string only ever becomes a text node.

const SVG = "http://www.w3.org/2000/svg";

/** @type {WeakMap<Node, Virtual>} */
const drawn = new WeakMap();
/**
 * By their inputs: the trees of this drawing, and of the one before.
 * @type {Map<string, Virtual>[]}
 */
let [kept, keptBefore] = [new Map(), new Map()];

/**
 * Props are attributes, but for `key`, `vars` (CSS variables), `value`, `checked` and handlers.
 * @param {string} selector such as "a.row.quiet"
 * @param {Props | Child} [first] its props, if it has any
 * @param {...Child} children
 * @returns {Virtual}
 */
export function h(selector, first, ...children) {
  const hasProps = first && typeof first === "object" && !Array.isArray(first) && !("tag" in first);
  const props = hasProps ? first : {};
  if (!hasProps) children.unshift(/** @type {Child} */ (first));
  const [tag, ...classes] = selector.split(".");
  const all = [...classes, props.class].flat().filter(Boolean).join(" ");
  const id = `${tag} ${props.key ?? classes[0]}`;
  return { tag, id, props: { ...props, class: all || null }, children: flatten(children, []) };
}

/**
 * For long lists: while `inputs` stay the same, the tree is neither made nor compared again.
 * @param {unknown[]} inputs all that `draw` depends on @param {() => Virtual} draw
 */
export function reused(inputs, draw) {
  const key = JSON.stringify(inputs);
  const virtual = kept.get(key) ?? keptBefore.get(key) ?? draw();
  kept.set(key, virtual);
  return virtual;
}

/** @param {Element} root @param {Child} content */
export function render(root, content) {
  patch(root, flatten([content], []));
  [kept, keptBefore] = [new Map(), kept];
}

/** @param {Child[]} children @param {(Virtual | string)[]} flat */
function flatten(children, flat) {
  for (const child of children) {
    if (Array.isArray(child)) flatten(child, flat);
    else if (typeof child === "number") flat.push(String(child));
    else if (child) flat.push(child);
  }
  return flat;
}

/** @param {Virtual | string} virtual */
const identity = (virtual) => (typeof virtual === "object" ? virtual.id : "#text");

/** @param {Node} node */
const identityOf = (node) => drawn.get(node)?.id ?? node.nodeName;

/** @param {Element} parent @param {(Virtual | string)[]} children */
function patch(parent, children) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (let node = parent.lastChild; node; node = node.previousSibling) {
    const id = identityOf(node);
    if (!spare.get(id)?.push(node)) spare.set(id, [node]);
  }
  const nodes = children.map((child) => spare.get(identity(child))?.pop() ?? create(child, parent));
  for (const unused of spare.values()) for (const node of unused) node.remove();
  let next = parent.firstChild;
  nodes.forEach((node, index) => {
    update(node, children[index]);
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  });
}

/** @param {Virtual | string} virtual @param {Element} parent @returns {ChildNode} */
function create(virtual, parent) {
  if (typeof virtual === "string") return new Text();
  const isSvg = virtual.tag === "svg" || parent.namespaceURI === SVG;
  if (!isSvg) return document.createElement(virtual.tag);
  return document.createElementNS(SVG, virtual.tag);
}

/** @param {any} node @param {Virtual | string} virtual */
function update(node, virtual) {
  if (typeof virtual === "string") {
    if (node.data !== virtual) node.data = virtual;
    return;
  }
  const old = drawn.get(node);
  if (old === virtual) return;
  drawn.set(node, virtual);
  for (const name in { ...old?.props, ...virtual.props }) {
    const value = virtual.props[name];
    if (name === "value" || name === "checked") {
      if (node[name] !== value) node[name] = value;
    } else if (name === "key" || value === old?.props[name]) continue;
    else if (name === "vars") for (const v in value) node.style.setProperty(`--${v}`, value[v]);
    else if (name.startsWith("on")) node[name] = value;
    else if (value == null || (value === false && !name.startsWith("aria-")))
      node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  patch(node, virtual.children);
}
