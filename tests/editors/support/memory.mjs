// The faulty memory that every editor opens, and the bytes that each repair must leave.

export function note(name, description, keys, body) {
  return ['---', `name: ${name}`, `description: ${description}`, 'type: project', ...keys, '---', body, ''].join('\n');
}

// The emoji and CJK put the edit at a different column in each position encoding.
const staging = (password) =>
  note('staging', '"How to reach staging"', ['scope: [db]'], `🔑 接続: ${'postgres'}://shop:${password}@db.internal/shop`);
const daily = (...keys) => note('daily', '"We ship every morning"', ['scope: [release]', ...keys], 'At nine.');
const pool = (description) => note('pool', description, ['scope: [db]'], 'Ten starved the export.');
const patterns = (category) => `# Patterns\n\n- Keyed the retries on the order id.\n<!-- @category: ${category} -->\n`;
const decision = (number, title) =>
  `# ADR-${number}: ${title}\n\n**Status:** Accepted | **Date:** 2026-01-12 | **Tags:** db\n\n## Decision\n\nAgreed.\n`;
const decisionIndex = `# Decision Index

| # | Title | Status | Date | Tags | Superseded By |
|---|-------|--------|------|------|---------------|
| ADR-001 | Use Postgres | Accepted | 2026-01-12 | db | — |
`;

export const FAULTY = {
  'MEMORY.md': `# Memory

- [Staging](staging.md) — how to reach it
- [Weekly](weekly.md) — the release day
- [Pool](pool.md) — its size
- [Patterns](patterns.md) — how things are done
- [Invoices](invoices.md) — how they are numbered
`,
  'staging.md': staging(['made', 'Up4', 'Tests'].join('')),
  'daily.md': daily(),
  'weekly.md': note('weekly', '"We ship on Tuesdays"', ['supersedes: daily.md'], 'Daily left no time to watch.'),
  'pool.md': pool('Pool size: 20 per worker'),
  'patterns.md': patterns('pattern'),
  'invoices.md': note('invoices', '"Invoice numbers have no gaps"', ['scope: [billing]'], 'See [the pool](pool.md).'),
  'decisions/ADR-001-postgres.md': decision('001', 'Use Postgres'),
  'decisions/ADR-002-queue.md': decision('002', 'Queue exports'),
  'decisions/INDEX.md': decisionIndex,
};

export const REPAIRED = {
  'staging.md': staging('<REDACTED:postgres-conn>'),
  'daily.md': daily('superseded_by: weekly.md'),
  'pool.md': pool('"Pool size: 20 per worker"'),
  'decisions/INDEX.md': `${decisionIndex}| ADR-002 | Queue exports | Accepted | 2026-01-12 | db | — |\n`,
  // The word is in no file, so no editor can have offered it from its own word list.
  'patterns.md': patterns('bugfix'),
};

/** After pool.md has become connections.md. */
export const RENAMED = {
  'pool.md': undefined,
  'connections.md': REPAIRED['pool.md'],
  'invoices.md': FAULTY['invoices.md'].replace('(pool.md)', '(connections.md)'),
  'MEMORY.md': FAULTY['MEMORY.md'].replace('(pool.md)', '(connections.md)'),
};

/** A source file and two notes on one subject, of which one names the file. The paths are from the project's top. */
export const RECALLED = {
  'src/mailer.ts': 'export const ATTEMPTS = 3;\n',
  '.claude/memory/bounces.md': note('bounces', '"Mail retries stop at a hard bounce"', [], 'Ask first.\n\nThe provider throttled `src/mailer.ts` on $(date).'),
  '.claude/memory/backoff.md': note('backoff', '"Mail retries wait longer after a soft bounce"', [], 'Double the wait.'),
};

/** A memory whose only fault is an index of more than 200 lines. */
export function overgrown() {
  const files = { 'MEMORY.md': '# Memory\n' };
  for (const topic of ['Billing', 'Exports', 'Search']) {
    files['MEMORY.md'] += `\n## ${topic}\n`;
    for (let number = 1; number <= 70; number++) {
      const name = `${topic.toLowerCase()}-${number}`;
      files['MEMORY.md'] += `- [${topic} ${number}](${name}.md) — fact ${number}\n`;
      files[`${name}.md`] = note(name, `"${topic} fact ${number}"`, [], `${name} holds.`);
    }
  }
  return files;
}
