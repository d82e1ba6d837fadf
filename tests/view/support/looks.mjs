// Checks a page's accessibility and layout, in both themes and in a narrow window.

import axe from 'axe-core';

import { picture } from '../../editors/support/sandbox.mjs';
import { WIDE, isLive } from './browser.mjs';

const LOOKS = [
  ['light', 'light', WIDE],
  ['dark', 'dark', WIDE],
  ['narrow', 'light', { width: 360, height: 740 }],
];

/** Returns what is wrong with the page that is open, in each look. */
export async function faults(page, name) {
  const found = [];
  const backgrounds = {};
  await isLive(page);
  await page.evaluate(axe.source);
  for (const [look, colorScheme, viewport] of LOOKS) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(viewport);
    const path = picture(`${name}-${look}.png`);
    // Hiding the caret takes an inline style, which the policy forbids.
    if (path) await page.screenshot({ path, fullPage: true, caret: 'initial' });
    // The markup is the same in each look, so only the first needs every rule.
    const runOnly = { dark: ['color-contrast', 'link-in-text-block'], narrow: ['scrollable-region-focusable', 'link-name'] }[look];
    const options = { runOnly, preload: false, resultTypes: ['violations'] };
    const violations = await page.evaluate(async (it) => (await window.axe.run(it)).violations, options);
    for (const { id, nodes } of violations.filter(({ impact }) => ['serious', 'critical'].includes(impact))) {
      found.push(`${look}: ${id}, ${nodes.length} times, as at ${nodes[0].target}: ${nodes[0].failureSummary}`);
    }
    const excess = await page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
    if (excess > 0) found.push(`${look}: scrolls sideways by ${excess} pixels`);
    backgrounds[look] = await page.evaluate(() => [document.documentElement, document.body].map((it) => getComputedStyle(it).backgroundColor).join());
  }
  if (backgrounds.light === backgrounds.dark) found.push('the dark theme has the light background');
  return found.map((fault) => `${name}, ${fault}`);
}
