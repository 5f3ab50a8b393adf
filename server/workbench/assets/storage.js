// What the browser keeps. It may refuse to, and then the page works on without a memory.
// A name starts with the version of its format, as in "2.history". docs/workbench.md lists them.

/** @typedef {'localStorage' | 'sessionStorage'} Area */

// Several servers may share an origin, each under its own path.
const [before, after] = ['fedquery.', `:${location.pathname}`];

/**
 * @template T
 * @param {() => T} act
 * @param {T} otherwise
 */
function attempt(act, otherwise) {
  try {
    return act();
  } catch {
    return otherwise;
  }
}

/**
 * @param {Area} area
 * @param {string} name
 */
export function stored(area, name) {
  const key = before + name + after;
  const get = () => attempt(() => window[area].getItem(key) ?? '', '');
  return {
    get,
    /** @type {() => unknown} */
    parsed: () => attempt(() => JSON.parse(get()), undefined),
    /** @type {(value: string) => boolean} whether the browser took it */
    set: (value) => attempt(() => {
      window[area].setItem(key, value);
      return true;
    }, false),
    remove: () => attempt(() => window[area].removeItem(key), undefined),
  };
}

/** @type {(start: string) => string[]} the names in local storage that start so */
export const storedNames = (start) => attempt(() => Object.keys(localStorage), [])
  .filter((key) => key.startsWith(before + start) && key.endsWith(after))
  .map((key) => key.slice(before.length, -after.length));

export const newID = () => `${Date.now().toString(36)}-${Math.random().toString(36).slice(2, 8)}`;
