import AxeBuilder from '@axe-core/playwright';
import { expect } from 'playwright/test';

/** axe finds no fault in what is displayed. The other theme changes only colours, so only they are checked again. */
export async function expectAccessible(page, view) {
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    // The page has no frames, and the usual mode opens another tab to join their results.
    const axe = new AxeBuilder({ page }).setLegacyMode().options({ preload: false, resultTypes: ['violations'] });
    const { violations } = await (colorScheme === 'dark' ? axe.withRules('color-contrast') : axe).analyze();
    const errors = violations.flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
    );
    expect.soft(errors, `${view}, ${colorScheme}`).toEqual([]);
  }
}

/** Runs in the page. Lists what is wider than the window, and the texts and controls that print over each other. */
function listLayoutFaults() {
  const OVERLAYS =
    'svg, [popover], dialog, .notices, .viewer, .plane, .image-view, .row-actions, .answers thead, option, [hidden]';
  const clip = (box, element) => {
    let { left, top, right, bottom } = box;
    for (let parent = element; parent; parent = parent.parentElement) {
      if (getComputedStyle(parent).overflow === 'visible') continue;
      const frame = parent.getBoundingClientRect();
      [left, top] = [Math.max(left, frame.left), Math.max(top, frame.top)];
      [right, bottom] = [Math.min(right, frame.right), Math.min(bottom, frame.bottom)];
    }
    return { element, left, top, right, bottom };
  };
  const getTextBoxes = (node) => {
    const range = new Range();
    range.selectNode(node);
    return node.nodeType === Node.TEXT_NODE && node.data.trim() ? [...range.getClientRects()] : [];
  };
  const boxes = [...document.querySelectorAll('#root *')]
    .filter((element) => element.checkVisibility() && (element.matches('.viewer') || !element.closest(OVERLAYS)))
    .flatMap((element) =>
      (element.matches('button, input, select, img, .viewer')
        ? [element.getBoundingClientRect()]
        : [...element.childNodes].flatMap(getTextBoxes)
      ).map((box) => clip(box, element)),
    );
  const isOverlapping = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 3 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
  const describe = ({ element }) => `${element.localName}.${element.className} ${element.textContent.slice(0, 30)}`;
  const overlaps = boxes.flatMap((a, index) =>
    boxes
      .slice(index + 1)
      .filter((b) => isOverlapping(a, b) && !a.element.contains(b.element))
      .map((b) => `${describe(a)} overlaps ${describe(b)}`),
  );
  const { scrollWidth, clientWidth } = document.documentElement;
  return scrollWidth > clientWidth ? [`The page is ${scrollWidth} pixels wide`, ...overlaps] : overlaps;
}

export async function expectFitsPhone(page, view) {
  const size = page.viewportSize();
  await page.setViewportSize({ width: 390, height: 844 });
  await expect.poll(() => page.evaluate(listLayoutFaults), { message: view, timeout: 20_000 }).toEqual([]);
  await page.setViewportSize(size);
}

/** What the Content-Security-Policy has blocked so far, in the page and in its workers. */
export async function listPolicyViolations(page) {
  const reported = () =>
    new Promise((resolve) => {
      const observe = (reports) => resolve(reports.map(({ body }) => `${body.effectiveDirective} ${body.blockedURL}`));
      new ReportingObserver(observe, { types: ['csp-violation'], buffered: true }).observe();
      setTimeout(() => resolve([]), 100);
    });
  return (await Promise.all([page, ...page.workers()].map((scope) => scope.evaluate(reported)))).flat();
}

/** Presses Tab until the control has the focus, then Enter. */
export async function pressByKeyboard(page, control) {
  await control.waitFor();
  for (let tabs = 0; !(await control.evaluate((element) => element === document.activeElement)); tabs++) {
    expect(tabs, `Tab should reach ${control}`).toBeLessThan(80);
    await page.keyboard.press('Tab');
  }
  await page.keyboard.press('Enter');
}
