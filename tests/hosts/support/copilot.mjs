// How to start GitHub Copilot CLI, and what its tools are called.

import fs from 'node:fs';
import path from 'node:path';

import { chatEvents, isTurn } from './chat.mjs';

/** Its first start unpacks over 200 MB into the home folder. All tests share one copy. */
const UNPACKED = path.join(import.meta.dirname, '../node_modules/.cache/copilot');

const TOOLS = {
  // `create` refuses a file that exists, so the model would replace the whole text of one.
  write: ({ file, content, old }) =>
    old ? TOOLS.replace({ file, old, line: content }) : { name: 'create', args: { path: file, file_text: content } },
  replace: ({ file, old, line }) => ({ name: 'edit', args: { path: file, old_str: old, new_str: line } }),
  read: ({ file }) => ({ name: 'view', args: { path: file } }),
  shell: ({ command }) => ({ name: 'bash', args: { command, description: 'Run it' } }),
  mcp: ({ name, args }) => ({ name: `memls-${name}`, args }),
};

export const copilot = {
  name: 'copilot',

  /** Writes the user's own settings, and returns the arguments and variables to start with. */
  prepare({ home, project }, url, prompt) {
    home.write({ '.copilot/config.json': JSON.stringify({ trustedFolders: [project.root] }) });
    for (const folder of [UNPACKED, home.path('.cache')]) fs.mkdirSync(folder, { recursive: true });
    if (!fs.existsSync(home.path('.cache/copilot'))) fs.symlinkSync(UNPACKED, home.path('.cache/copilot'));
    const env = { COPILOT_PROVIDER_BASE_URL: `${url}/v1`, COPILOT_MODEL: 'scripted', COPILOT_OFFLINE: 'true' };
    return { args: ['--prompt', prompt, '--allow-all'], env };
  },

  isTurn,

  /** Its file tools take only absolute paths. */
  answer(call, turn, { project }) {
    const file = call?.file && { file: project.path(call.file), old: call.old ?? project.read(call.file) };
    return chatEvents(call && TOOLS[call.tool]({ ...call, ...file }), turn);
  },
};
