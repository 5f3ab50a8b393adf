// Applies the chosen theme before the first paint. A module would run too late, so this is a classic script.

try {
  document.documentElement.style.colorScheme = localStorage.getItem(`fedquery.1.theme:${location.pathname}`) ?? '';
} catch {
  // The browser keeps nothing, so the system's theme holds.
}
