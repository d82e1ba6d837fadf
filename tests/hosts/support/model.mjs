// A model on loopback that makes a list of tool calls, one a turn, and keeps every request.

import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';

/** Creates a file. */
export const write = (file, content) => ({ tool: 'write', file, content });
/** Replaces one whole line of a file. */
export const replace = (file, old, line) => ({ tool: 'replace', file, old, line });
/** Reads a file, in the way that the host has for that. */
export const read = (file) => ({ tool: 'read', file });
/** Runs a shell command. */
export const shell = (command) => ({ tool: 'shell', command });
/** Gives a subagent a task, and waits for it. The calls that follow are the subagent's, until one is `undefined`. */
export const delegate = (agent, task) => ({ tool: 'delegate', agent, task });
/** Calls a tool of the memls MCP server. */
export const mcp = (name, args) => ({ tool: 'mcp', name, args });

/** Every string in a request, so that a test can look for text without knowing the protocol. */
export function stringsOf(value) {
  if (typeof value === 'string') return [value];
  return Object.values(value ?? {}).flatMap(stringsOf);
}

export async function startModel(session, calls) {
  const { host } = session;
  const requests = [];
  const server = http.createServer(async (request, response) => {
    const body = await text(request);
    if (!host.isTurn(request.url, body)) return response.writeHead(404).end();
    requests.push(JSON.parse(body));
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of host.answer(calls[requests.length - 1], requests.length, session)) {
      // Anthropic's API names each event on a line of its own.
      if (event.type) response.write(`event: ${event.type}\n`);
      response.write(`data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}
