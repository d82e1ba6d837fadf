// How to start Codex, and how its model speaks.

import { stringsOf } from './model.mjs';

const MODEL = 'gpt-5.5';

const marked = (mark, text) => text.replace(/\n$/, '').split('\n').map((line) => `${mark}${line}\n`).join('');
const patch = (body) => ({ type: 'custom_tool_call', name: 'apply_patch', input: `*** Begin Patch\n${body}*** End Patch\n` });

const TOOLS = {
  write: ({ file, content }) => patch(`*** Add File: ${file}\n${marked('+', content)}`),
  replace: ({ file, old, line }) => patch(`*** Update File: ${file}\n@@\n${marked('-', old)}${marked('+', line)}`),
  read: ({ file }) => TOOLS.shell({ command: `sed -n '1,200p' ${file}` }),
  shell: ({ command }) => ({ type: 'function_call', name: 'exec_command', arguments: JSON.stringify({ cmd: command, login: false }) }),
  mcp: ({ name, args }) => ({ type: 'function_call', namespace: 'mcp__memls', name, arguments: JSON.stringify(args) }),
};

export const codex = {
  name: 'codex',

  /** Writes the user's own settings, and returns the arguments and variables to start with. */
  prepare({ home, project }, url, prompt) {
    home.write({
      '.codex/config.toml': `
        model = "${MODEL}"
        model_provider = "scripted"
        [model_providers.scripted]
        name = "scripted"
        base_url = "${url}/v1"
        wire_api = "responses"
        [projects."${project.root}"]
        trust_level = "trusted"
      `,
    });
    // The flag stands in for the step under /hooks that `memls init` leaves to the user.
    return { args: ['exec', '--sandbox', 'workspace-write', '--dangerously-bypass-hook-trust', prompt], env: {} };
  },

  /** The host also asks another model, in the background, to tidy its memories. */
  isTurn: (url, body) => url.endsWith('/responses') && JSON.parse(body).model === MODEL,

  answer(call, turn) {
    const done = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] };
    const item = call ? { ...TOOLS[call.tool](call), call_id: `call-${turn}` } : done;
    const response = { id: `response-${turn}` };
    return [
      { type: 'response.created', response },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response },
    ];
  },

  /** The text of the instruction files in a request, without the host's own framing. */
  instructions(request) {
    const frames = /<INSTRUCTIONS>(.*?)<\/INSTRUCTIONS>|MEMORY_SUMMARY BEGINS =+$(.*?)^=+ MEMORY_SUMMARY ENDS/gms;
    const framed = [...stringsOf(request.input).join('\n').matchAll(frames)];
    return framed.map(([, files, summary]) => summary ?? files.replace('--- project-doc ---', '')).join('\n');
  },
};
