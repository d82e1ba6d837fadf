// The notes that the tests share.

export const MEMORY = '.claude/memory';

export function note(name, body, fields = {}) {
  const all = { name, description: `About ${name}`, type: 'project', ...fields };
  return `---\n${Object.entries(all).map(([key, value]) => `${key}: ${value}\n`).join('')}---\n${body}\n`;
}

/** Adds an index that lists the notes. */
export function indexed(notes, more = '') {
  const lines = Object.keys(notes).map((file) => `- [${file.replace('.md', '')}](${file})\n`);
  return { ...notes, 'MEMORY.md': `# Memory\n\n${lines.join('')}${more}` };
}

export const numbered = (number) => `fact-${String(number).padStart(2, '0')}`;

export function manyNotes(count) {
  const names = Array.from({ length: count }, (_, number) => numbered(number));
  return Object.fromEntries(names.map((name) => [`${name}.md`, note(name, `Remember ${name}.`)]));
}

const LESSON =
  'The managed database allows one hundred connections, and five workers share them all day. ' +
  'The nightly export takes ten more, so a larger pool would starve it and the billing jobs that run after it.';

export const COPIES = {
  'pool.md': note('pool', `${LESSON}\n\nAsk Ada.`),
  'cap.md': note('cap', `${LESSON}\n\nStaging allows ten.`),
};

export const RIVALS = {
  'tabs.md': note('tabs', 'Indent with tabs.', { date: '2024-03-01', scope: '[style]', relations: '\n  - type: contradicts\n    target: spaces.md' }),
  'spaces.md': note('spaces', 'Four spaces make one level.', { date: '2024-02-01', scope: '[style]' }),
};

export const UNFINISHED = { 'import.md': note('import', '**Status:** in progress', { date: '2020-01-02' }) };

/** Its description is not valid YAML, which has a safe fix. */
export const FIXABLE = { 'workers.md': note('workers', 'Ten starved the export.', { description: 'Workers: twenty at most' }) };

export const LINKED = {
  'deploy.md': note(
    'deploy',
    '## Steps\n\nFirst **warm** [the cache](cache.md#keys), then see [[weekly]].\n\nRead [the runbook](nowhere.md).\n\n' +
      '| Host | Order |\n|:--|--:|\n| canary | 1 |\n\n- [x] Tag it\n\n```sh\n' +
      `deploy ${'--with-a-long-flag '.repeat(12)}\n\`\`\`\n\nLast of all, tell the team at https://example.com/${'long'.repeat(30)}.`,
    { tags: '[release, ops]' },
  ),
  'cache.md': note('cache', '## Keys\n\nA key lives for an hour.'),
  'oncall.md': note('oncall', 'Whoever is on call does the [deploy](deploy.md).'),
  'daily.md': note('daily', 'The train leaves at nine.', { superseded_by: 'weekly.md' }),
  'weekly.md': note('weekly', 'We ship on Tuesdays.', { supersedes: 'daily.md' }),
};

export const RECAP_SECTIONS = {
  Request: 'Find why map tiles go blank',
  Learned: 'The supplier answers 204 past zoom 18',
  Completed: 'Zoom is capped',
  'Next steps': 'Scale up the last level instead',
};

export function recap(sections = RECAP_SECTIONS) {
  const body = Object.entries(sections).map(([title, text]) => `\n## ${title}\n\n${text}\n`);
  const fields = { type: 'session-recap', scope: '[shop]', date: '2024-05-04' };
  return { 'sessions/2024-05-04-blank-tiles.md': note('Blank tiles', body.join(''), fields) };
}

/** Lines that take an index past the 200 that Claude Code loads. */
export const filler = (count) => Array.from({ length: count }, (_, number) => `- Fact number ${number + 1}.\n`).join('');

/** Something for every page to show. */
export const EVERYTHING = {
  ...indexed({ ...COPIES, ...RIVALS, ...UNFINISHED, ...FIXABLE, ...LINKED }, filler(195)),
  ...recap(),
};
