// How a model speaks in OpenAI's Chat Completions API, which both Copilot and OpenCode can use.

/** A request without tools is for something else, such as the session's title. */
export const isTurn = (url, body) => url.endsWith('/chat/completions') && JSON.parse(body).tools?.length > 0;

/** The events of one answer: a call of the tool `name` with `args`, or with no call the end of the turn. */
export function chatEvents(call, turn) {
  const toolCall = call && { index: 0, id: `call-${turn}`, type: 'function', function: { name: call.name, arguments: JSON.stringify(call.args) } };
  const delta = { role: 'assistant', ...(call ? { tool_calls: [toolCall] } : { content: 'Done.' }) };
  const choice = { index: 0, delta, finish_reason: call ? 'tool_calls' : 'stop' };
  return [{ id: `response-${turn}`, object: 'chat.completion.chunk', choices: [choice] }];
}
