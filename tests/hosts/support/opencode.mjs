// How to start OpenCode, and what its tools are called.

import { chatEvents, isTurn } from './chat.mjs';
import { stringsOf } from './model.mjs';

const TOOLS = {
  write: ({ file, content }) => ({ name: 'write', args: { filePath: file, content } }),
  replace: ({ file, old, line }) => ({ name: 'edit', args: { filePath: file, oldString: old, newString: line } }),
  read: ({ file }) => ({ name: 'read', args: { filePath: file } }),
  shell: ({ command }) => ({ name: 'bash', args: { command } }),
  mcp: ({ name, args }) => ({ name: `memls_${name}`, args }),
};

export const opencode = {
  name: 'opencode',
  /** The package's own launcher is made by an install script, and none is run. */
  binary: `opencode-linux-${process.arch}/bin/opencode`,
  /** A plugin cannot keep it from ending its turn. */
  lacksStopHook: true,

  /** Writes the user's own settings, and returns the arguments and variables to start with. */
  prepare({ home }, url, prompt) {
    const provider = { npm: '@ai-sdk/openai-compatible', options: { baseURL: `${url}/v1`, apiKey: 'unused' }, models: { model: {} } };
    const settings = { model: 'scripted/model', provider: { scripted: provider }, snapshot: false };
    home.write({ '.config/opencode/opencode.json': JSON.stringify(settings) });
    // Before it loads a plugin, it tries to install a package of types. Offline, that fails at once.
    const env = { OPENCODE_DISABLE_MODELS_FETCH: '1', OPENCODE_DISABLE_AUTOUPDATE: '1', npm_config_offline: 'true' };
    return { args: ['run', '--title', 'Test', prompt], env };
  },

  isTurn,

  answer: (call, turn) => chatEvents(call && TOOLS[call.tool](call), turn),

  /** The text of the instruction files in a request, without the host's own framing. */
  instructions(request) {
    const files = stringsOf(request.messages[0]).join('\n').matchAll(/^Instructions from: \S+$(.*?)(?=^Instructions from: |^<mcp_instructions>|^Skills provide)/gms);
    return [...files].map(([, text]) => text).join('\n');
  },
};
