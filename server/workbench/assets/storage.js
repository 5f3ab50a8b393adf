// What the browser keeps. It may refuse to, and then the page works on without a memory.

/**
 * @param {'localStorage' | 'sessionStorage'} area
 * @param {string} name
 */
export function stored(area, name) {
  // Several servers may share an origin, each under its own path.
  const key = `fedquery.1.${name}:${location.pathname}`;
  return {
    get() {
      try {
        return window[area].getItem(key) ?? '';
      } catch {
        return '';
      }
    },
    /** @param {string} value */
    set(value) {
      try {
        window[area].setItem(key, value);
      } catch {
        // See above.
      }
    },
  };
}
