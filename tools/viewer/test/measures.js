// Measures the page's layout, and what a keyboard and a screen reader can make of it.
/* global document, getComputedStyle, innerWidth, innerHeight */

/** Runs in the page. A panel's box is cut to what its scrolling column shows of it. */
function measure(mostCovered) {
  const faults = [];
  const nameOf = (node) => (node.id ? `#${node.id}` : `${node.tagName} in #${node.closest('[id]').id}`);
  const isShown = (node) =>
    node.checkVisibility({ visibilityProperty: true }) && node.getBoundingClientRect().height > 0;
  const meet = (a, b) => {
    const [left, top] = [Math.max(a.left, b.left), Math.max(a.top, b.top)];
    const [right, bottom] = [Math.min(a.right, b.right), Math.min(a.bottom, b.bottom)];
    return { left, top, right, bottom, area: Math.max(right - left, 0) * Math.max(bottom - top, 0) };
  };
  const window = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  const panels = [...document.querySelectorAll('.side > *, .middle > *, #keys')].filter(isShown).map((node) => {
    const whole = node.getBoundingClientRect();
    return { node, box: meet(whole, node.closest('.side')?.getBoundingClientRect() ?? whole) };
  });
  const centre = {
    left: 0.42 * innerWidth,
    right: 0.58 * innerWidth,
    top: 0.42 * innerHeight,
    bottom: 0.56 * innerHeight,
  };
  panels.forEach(({ node, box }, index) => {
    if (meet(box, window).area < box.area - 1) faults.push(`${nameOf(node)} leaves the window`);
    if (meet(box, centre).area > 0) faults.push(`${nameOf(node)} covers the centre`);
    for (const other of panels.slice(0, index))
      if (meet(box, other.box).area > 1) faults.push(`${nameOf(node)} overlaps ${nameOf(other.node)}`);
    for (const inner of [node, ...node.querySelectorAll('*')].filter(isShown)) {
      const { overflowX, overflowY } = getComputedStyle(inner);
      if (overflowX === 'visible' && inner.scrollWidth > inner.clientWidth + 1 && inner.clientWidth > 0)
        faults.push(`${nameOf(inner)} is too narrow for its content`);
      if (inner === node && overflowY === 'visible' && node.scrollHeight > node.clientHeight + 1)
        faults.push(`${nameOf(node)} is too short for its content`);
    }
    if (node.scrollWidth > node.clientWidth + 1) faults.push(`${nameOf(node)} scrolls sideways`);
  });
  const covered = panels.reduce((sum, { box }) => sum + box.area, 0) / (innerWidth * innerHeight);
  if (covered > mostCovered) faults.push(`panels cover ${Math.round(100 * covered)}% of the window`);
  return faults;
}

/** What is wrong with the panels, in words. */
export const layoutFaults = (page, mostCovered) => page.evaluate(measure, mostCovered);

/** The controls on show that have no name for a screen reader, as Chromium works it out. */
export async function namelessControls(page) {
  const tree = await page.locator('body').ariaSnapshot();
  return tree
    .split('\n')
    .filter((line) => /^\s*- (button|textbox|searchbox|combobox|spinbutton|checkbox|slider)(?! ")/.test(line));
}

/** The element that has the focus: what it says, the id around it, and whether it is on the screen with a ring. */
export function focusOf(page) {
  return page.evaluate(() => {
    const node = document.activeElement;
    const { left, top, width, height } = node.getBoundingClientRect();
    const { outlineStyle, outlineWidth } = getComputedStyle(node);
    const isOnTop = node.contains(document.elementFromPoint(left + width / 2, top + height / 2));
    const isRinged = outlineStyle !== 'none' && parseFloat(outlineWidth) >= 2;
    return { text: node.textContent, within: node.closest('[id]')?.id, isSeen: isOnTop && isRinged };
  });
}
