// Every test in one process, so that they share one browser.

import fs from 'node:fs';

const others = fs.readdirSync(import.meta.dirname).filter((name) => name.endsWith('.test.mjs') && name !== 'all.test.mjs');
await Promise.all(others.map((name) => import(`./${name}`)));
