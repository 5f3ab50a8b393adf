// The theme, the splitter and the list of shortcuts.

import { byId, clamp, drag } from './dom.js';
import { stored } from './storage.js';

function setUpTheme() {
  const button = byId('theme', HTMLButtonElement);
  const preference = stored('localStorage', '1.theme');
  const systemIsDark = matchMedia('(prefers-color-scheme: dark)');
  const system = () => (systemIsDark.matches ? 'dark' : 'light');
  let chosen = preference.get();
  const other = () => ((chosen || system()) === 'dark' ? 'light' : 'dark');
  const apply = () => {
    document.documentElement.style.colorScheme = chosen;
    button.textContent = other() === 'dark' ? 'Dark theme' : 'Light theme';
  };
  button.onclick = () => {
    // Choosing the system's theme means following the system again.
    chosen = other() === system() ? '' : other();
    preference.set(chosen);
    apply();
  };
  systemIsDark.onchange = apply;
  apply();
}

function setUpSplitter() {
  const [work, splitter] = [byId('work', HTMLElement), byId('splitter', HTMLElement)];
  let share = 0;
  /** @param {number} percent */
  const resize = (percent) => {
    share = clamp(percent, 12, 85);
    work.style.setProperty('--editor-share', `${share}%`);
    splitter.ariaValueNow = String(Math.round(share));
  };
  splitter.onpointerdown = (start) => drag(start, ({ clientY }) => resize((100 * (clientY - work.getBoundingClientRect().top)) / work.offsetHeight));
  splitter.onkeydown = (event) => resize(share + ({ ArrowUp: -5, ArrowDown: 5 }[event.key] ?? 0));
  resize(45);
}

export function setUpLayout() {
  setUpTheme();
  setUpSplitter();
  byId('show-keys', HTMLElement).onclick = () => byId('keys-dialog', HTMLDialogElement).showModal();
  if (/Mac|iPad|iPhone/.test(navigator.userAgent)) {
    for (const key of document.querySelectorAll('.ctrl')) key.textContent = '⌘';
  }
}
