// How to start Claude Code, and how its model speaks.

import { stringsOf } from './model.mjs';

const MODEL = 'claude-sonnet-4-5';

/** Each gives the tool uses of one turn. The host changes a file only after the model has read it. */
const TOOLS = {
  write: ({ file, content }) => [...TOOLS.read({ file }), { name: 'Write', input: { file_path: file, content } }],
  replace: ({ file, old, line }) => [
    ...TOOLS.read({ file }),
    { name: 'Edit', input: { file_path: file, old_string: old, new_string: line } },
  ],
  read: ({ file }) => [{ name: 'Read', input: { file_path: file } }],
  shell: ({ command }) => [{ name: 'Bash', input: { command } }],
  delegate: ({ task, agent }) => [
    { name: 'Agent', input: { description: 'Help', prompt: task, subagent_type: agent, run_in_background: false } },
  ],
  mcp: ({ name, args, server = 'memls' }) => [{ name: `mcp__${server}__${name}`, input: args }],
};
/** These stand in for the user's answers to the host's questions. The last is the server as the plugin names it. */
const ALLOWED_TOOLS = ['Bash', 'Edit', 'Read', 'Write', 'mcp__memls', 'mcp__plugin_memls_memls'];

/** The events of the Messages API that stream one block of a message. */
const blockEvents = (index, block, delta) => [
  { type: 'content_block_start', index, content_block: block },
  { type: 'content_block_delta', index, delta },
  { type: 'content_block_stop', index },
];

function toolEvents(call, turn) {
  return TOOLS[call.tool](call).flatMap(({ name, input }, index) => {
    const block = { type: 'tool_use', id: `call-${turn}-${index}`, name, input: {} };
    return blockEvents(index, block, { type: 'input_json_delta', partial_json: JSON.stringify(input) });
  });
}

/** The host quotes each line of its own MEMORY.md, and adds a warning if it has cut the file. */
function unquoted(text) {
  const quoted = text.split('\n').filter((line) => line.startsWith('> ') && !line.startsWith('> WARNING: MEMORY.md is'));
  return quoted.map((line) => line.slice(2)).join('\n');
}

export const claude = {
  name: 'claude',
  /** The package's launcher for an install that ran no scripts. */
  program: '@anthropic-ai/claude-code/cli-wrapper.cjs',

  /** Returns the arguments and variables to start with. Print mode needs no settings of the user's. */
  prepare(session, url, prompt) {
    const env = { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: 'unused', CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' };
    return { args: ['--print', prompt, '--model', MODEL, '--allowedTools', ...ALLOWED_TOOLS], env };
  },

  isTurn: (url, body) => /\/v1\/messages(\?|$)/.test(url) && JSON.parse(body).model === MODEL,

  answer(call, turn) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const done = blockEvents(0, { type: 'text', text: '' }, { type: 'text_delta', text: 'Done.' });
    return [
      { type: 'message_start', message: { id: `message-${turn}`, type: 'message', role: 'assistant', model: MODEL, content: [], usage } },
      ...(call ? toolEvents(call, turn) : done),
      { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ];
  },

  /** The text of the instruction files in a request, without the host's own framing. */
  instructions(request) {
    const files = stringsOf(request.messages).join('\n').matchAll(/^Contents of \S+ \(([^\n]*)\):$(.*?)(?=^Contents of |^<\/system-reminder>)/gms);
    return [...files].map(([, kind, text]) => (kind.includes('auto-memory') ? unquoted(text) : text)).join('\n');
  },
};
