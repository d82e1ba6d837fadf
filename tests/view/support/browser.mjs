// The one Chromium, and a tab of it for each test.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { after } from 'node:test';

import { chromium } from 'playwright-core';

import { PATIENCE_MS, until } from '../../editors/support/wait.mjs';

export { until };
export const WIDE = { width: 1280, height: 800 };

const home = fs.mkdtempSync(path.join(os.tmpdir(), 'memls-browser-'));
let launched;

function browser() {
  launched ??= chromium.launch({
    executablePath: execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
    env: { PATH: process.env.PATH, HOME: home },
    args: ['--disable-gpu'],
    timeout: PATIENCE_MS,
  });
  return launched;
}

after(async () => {
  await (await launched)?.close();
  fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
});

/**
 * Opens the server's address in a tab with cookies of its own, and then runs `use`. There, `./` is the root.
 * Fails if the page logs an error, as it does when the policy blocks something, unless that matches `expected`.
 */
export async function inTab(server, use, { expected, proxy } = {}) {
  const context = await (await browser()).newContext({ baseURL: `${server.origin}${server.root}/`, viewport: WIDE, reducedMotion: 'reduce', proxy });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const errors = [];
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  page.on('pageerror', (error) => errors.push(error.message));
  try {
    await page.goto(server.address);
    await use(page);
    assert.deepEqual(errors.filter((error) => !expected?.test(error)), []);
  } catch (error) {
    const shown = await page.locator('body').innerText({ timeout: 2000 }).catch(() => '');
    throw new Error(`${error.message}\n\n${page.url()} shows:\n${shown.slice(0, 1500)}`, { cause: error });
  } finally {
    await context.close();
  }
}

export const main = (page) => page.getByRole('main');
export const link = (within, name) => within.getByRole('link', { name, exact: true }).first();
export const heading = (within, name) => within.getByRole('heading', { name }).first();
export const button = (within, name) => within.getByRole('button', { name });
export const connection = (page) => page.getByRole('banner').getByRole('status');
export const isLive = (page) => connection(page).getByText('Live', { exact: true }).waitFor({ state: 'attached' });

/** The part of the page that stands under a heading. */
export const section = (page, name) => page.locator('section').filter({ has: page.getByRole('heading', { name }) });

/** Waits until the element shows each of the texts. */
export async function shows(within, ...texts) {
  for (const text of texts) await within.getByText(text).filter({ visible: true }).first().waitFor();
}

/** Presses a button, and waits for the heading of the page that follows. */
export async function press(page, name, outcome) {
  await button(page, name).click();
  await heading(page, outcome).waitFor();
}

/** The first link of each row of a list of notes. */
export const titles = (page) =>
  main(page).evaluate((it) => [...it.querySelectorAll('li')].flatMap((row) => row.querySelector('a')?.textContent ?? []));

/** Waits until the list has these notes, in any order. */
export function lists(page, expected) {
  return until('the list', async () => assert.deepEqual((await titles(page)).sort(), expected.toSorted()));
}
