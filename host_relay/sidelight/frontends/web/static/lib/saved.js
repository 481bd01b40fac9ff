// Small choices that outlive a reload. A browser that refuses storage only forgets them.

/** @type {Record<string, any>} */
const cache = {};

/** @param {string} name @param {"sessionStorage" | "localStorage"} [place] */
export function load(name, place = "sessionStorage") {
  try {
    return (cache[name] ??= JSON.parse(window[place].getItem(`sidelight.${name}`) ?? "null"));
  } catch {
    return null;
  }
}

/**
 * @param {string} name @param {unknown} value @param {"sessionStorage" | "localStorage"} [place]
 */
export function save(name, value, place = "sessionStorage") {
  cache[name] = value;
  try {
    window[place].setItem(`sidelight.${name}`, JSON.stringify(value));
  } catch {
    // The cache keeps it until the page is closed.
  }
}
