// Where the keyboard's focus goes, so that the panels and the world can share one keyboard.
import { byId } from './dom.js';

const release = () => (document.activeElement as HTMLElement | null)?.blur();

/** The list is one stop for Tab however long it is, and the arrows move within it and to its search box. */
function rove(search: HTMLElement, list: HTMLElement): void {
  const rows = () => [...list.querySelectorAll('button')];
  search.addEventListener('keydown', (event) => {
    if (event.key === 'Enter') rows()[0]?.click();
    if (event.key !== 'ArrowDown') return;
    event.preventDefault();
    rows()[0]?.focus();
  });
  list.addEventListener('keydown', (event) => {
    const all = rows();
    const index = all.indexOf(event.target as HTMLButtonElement);
    if (event.key === 'Tab') all.forEach((row, other) => (row.tabIndex = other === index ? 0 : -1));
    if (event.key !== 'ArrowDown' && event.key !== 'ArrowUp') return;
    event.preventDefault();
    (event.key === 'ArrowDown' ? all[index + 1] : (all[index - 1] ?? search))?.focus();
  });
}

export function manageFocus(): void {
  // A button that kept the focus after a click would be pressed again by the Space that was meant as a jump.
  addEventListener(
    'click',
    ({ detail }) => detail > 0 && document.activeElement?.matches('button, summary, #log') && release(),
  );
  addEventListener('keydown', ({ key }) => key === 'Escape' && release());
  rove(byId('search'), byId('rows'));
}
