// How to start Gemini CLI, and how its model speaks.

import { stringsOf } from './model.mjs';

const TOOLS = {
  write: ({ file, content }) => ({ name: 'write_file', args: { file_path: file, content } }),
  replace: ({ file, old, line }) => ({
    name: 'replace',
    args: { file_path: file, instruction: 'Change the line.', old_string: old, new_string: line },
  }),
  read: ({ file }) => ({ name: 'read_file', args: { file_path: file } }),
  shell: ({ command }) => ({ name: 'run_shell_command', args: { command } }),
  mcp: ({ name, args }) => ({ name: `mcp_memls_${name}`, args }),
};

/** The host puts an import's text in its place. This gives back the file as it is written, and then its imports. */
function importsLast(text) {
  const imported = [];
  const own = text.replace(/<!-- Imported from: (\S+) -->(.*?)<!-- End of import from: \1 -->/gs, (_, path, inner) => {
    imported.push(importsLast(inner));
    return `@${path}`;
  });
  return [own, ...imported].join('\n');
}

export const gemini = {
  name: 'gemini',

  /** Writes the user's own settings, and returns the arguments and variables to start with. */
  prepare({ home, project }, url, prompt) {
    home.write({
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      }),
      '.gemini/trustedFolders.json': JSON.stringify({ [project.root]: 'TRUST_FOLDER' }),
    });
    const env = { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'unused', GEMINI_CLI_NO_RELAUNCH: 'true' };
    return { args: ['--model', 'gemini-2.5-flash', '--approval-mode', 'yolo', '--prompt', prompt], env };
  },

  isTurn: (url) => url.includes(':streamGenerateContent'),

  answer(call) {
    const part = call ? { functionCall: TOOLS[call.tool](call) } : { text: 'Done.' };
    return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }];
  },

  /** The text of the instruction files in a request, without the host's own framing. */
  instructions(request) {
    const sent = stringsOf([request.systemInstruction, request.contents]).join('\n');
    const files = [...sent.matchAll(/^--- Context from: .*? ---$(.*?)^--- End of Context from: /gms)];
    return files.map(([, text]) => importsLast(text)).join('\n');
  },
};
