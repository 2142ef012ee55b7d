// The only ways in which the viewer makes elements. A string is always text, whoever wrote it.

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = '',
  ...children: (Node | string)[]
) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  // A screen reader would otherwise read out each change of a running figure.
  if (tag === 'output') node.ariaLive = 'off';
  node.append(...children);
  return node;
}

export function byId<Type extends HTMLElement = HTMLElement>(id: string): Type {
  const node = document.getElementById(id);
  if (!node) throw new Error(`the page has no #${id}`);
  return node as Type;
}

export function button(text: string, click: () => unknown, className = ''): HTMLButtonElement {
  return Object.assign(element('button', className, text), { type: 'button', onclick: click });
}

export function setText(node: HTMLElement, text: string): void {
  if (node.textContent !== text) node.textContent = text;
}

const drawn = new WeakMap<HTMLElement, string>();

/** Builds a node's children again only if `state` has changed, so that a click is not lost to a redraw. */
export function redraw(node: HTMLElement, state: unknown, build: () => (Node | string)[]): void {
  const text = JSON.stringify(state);
  if (drawn.get(node) === text) return;
  drawn.set(node, text);
  const controls = () => [...node.querySelectorAll<HTMLElement>('button, input, select')];
  const focused = controls().indexOf(document.activeElement as HTMLElement);
  node.replaceChildren(...build());
  // The focus keeps its place among the new controls.
  if (focused >= 0) (controls()[focused] ?? controls().at(-1))?.focus({ preventScroll: true });
}

/** Fills a `dl`. */
export function showFacts(node: HTMLElement, facts: [name: string, value: string][]): void {
  redraw(node, facts, () =>
    facts.map(([name, value]) => element('div', '', element('dt', '', name), element('dd', '', value))),
  );
}

/** A form's control by its name. */
export function field(form: HTMLFormElement, name: string): HTMLInputElement {
  return form.elements.namedItem(name) as HTMLInputElement;
}

/** Shows the rows of a form whose `data-for` lists `choice`, and keeps the rest from being checked or sent. */
export function showRowsFor(form: HTMLFormElement, choice: string): void {
  for (const row of form.querySelectorAll<HTMLElement>('[data-for]')) {
    row.hidden = !row.dataset.for?.split(' ').includes(choice);
    for (const input of row.querySelectorAll('input')) input.disabled = row.hidden;
  }
}

/** Runs `work` once for each submission: not for the second click of a double one, nor while it is still running. */
export function onSubmit(form: HTMLFormElement, work: () => Promise<unknown>): void {
  let isBusy = false;
  form.onclick = (event) => {
    if (event.detail > 1 && event.target instanceof HTMLButtonElement) event.preventDefault();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    void work().finally(() => (isBusy = false));
  };
}

/** Text in which a key's name in square brackets, such as [W], is shown as that key. */
export function showWithKeys(node: HTMLElement, text: string): void {
  redraw(node, text, () =>
    text.split(/\[(\w+|[↑↓])\]/).map((piece, index) => (index % 2 ? element('kbd', '', piece) : piece)),
  );
}
