// Passes OpenCode's events to `memls hook`, and does nothing if memls is not installed.

import { execFile } from 'node:child_process';

const TIMEOUT_MS = 30_000;
const WRITING_TOOLS = ['write', 'edit', 'apply_patch', 'bash'];

/** Returns the reply of memls to an event, or an empty object if it has none or cannot be run. */
function runHook(payload) {
  return new Promise((resolve) => {
    const child = execFile('memls', ['hook', '--agent', 'opencode'], { timeout: TIMEOUT_MS }, (_error, output) => {
      try {
        resolve(JSON.parse(output));
      } catch {
        resolve({});
      }
    });
    child.stdin.on('error', () => {}).end(JSON.stringify(payload));
  }).catch(() => ({}));
}

export const Memls = async ({ client, directory }) => {
  /** The sessions whose start memls has answered. */
  const started = new Set();

  async function send(event, session, fields) {
    const reply = await runHook({ hook_event_name: event, session_id: session, cwd: directory, ...fields });
    if (reply.systemMessage) {
      client.tui.showToast({ body: { message: reply.systemMessage, variant: 'warning' } }).catch(() => {});
    }
    return reply.hookSpecificOutput ?? {};
  }

  return {
    'chat.message': async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === 'text' && !part.synthetic);
      const replies = started.has(sessionID) ? [] : [await send('session.start', sessionID)];
      started.add(sessionID);
      replies.push(await send('chat.message', sessionID, { prompt: typed.map((part) => part.text).join('\n') }));
      const text = replies.flatMap((reply) => reply.additionalContext ?? []).join('\n');
      if (!text) return;
      // Parts are ordered by their ids, so this one follows the last of the prompt.
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}-memls`;
      parts.push({ id, sessionID, messageID: message.id, type: 'text', text, synthetic: true });
    },

    'tool.execute.before': async ({ tool, sessionID }, { args }) => {
      if (!WRITING_TOOLS.includes(tool)) return;
      const reply = await send('tool.execute.before', sessionID, { tool_name: tool, tool_input: args });
      if (reply.permissionDecision === 'deny') throw new Error(reply.permissionDecisionReason);
    },

    'tool.execute.after': async ({ tool, sessionID, args }, result) => {
      if (!WRITING_TOOLS.includes(tool) && tool !== 'read') return;
      const fields = { tool_name: tool, tool_input: args };
      if (tool === 'bash') fields.tool_response = { output: result.output, exit: result.metadata?.exit };
      const reply = await send('tool.execute.after', sessionID, fields);
      if (reply.additionalContext) result.output += `\n\n${reply.additionalContext}`;
    },

    event: async ({ event }) => {
      if (event.type !== 'session.compacted') return;
      started.delete(event.properties.sessionID);
      await send('session.compacted', event.properties.sessionID);
    },
  };
};
