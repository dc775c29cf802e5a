// A TypeScript SDK 2.x server that speaks only the stateless protocol. `grow` adds a tool, which only a listen reports.
import { appendFileSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

const say = (text) => ({ content: [{ type: 'text', text }] });

function createServer() {
  const server = new McpServer({ name: 'sdk2', version: '1.0.0' });
  server.registerTool('whoami', { description: 'Says who is talking' }, ({ mcpReq }) =>
    say(`pid ${process.pid} serves ${mcpReq.envelope['io.modelcontextprotocol/clientInfo'].name}`),
  );
  server.registerTool('stall', { description: 'Never answers' }, () => {
    appendFileSync('stalled', `${process.pid}\n`);
    return new Promise(() => {});
  });
  server.registerTool('grow', { description: 'Adds a tool' }, () => {
    server.registerTool('grown', { description: 'Was added' }, () => say('here'));
    return say('added');
  });
  return server;
}

serveStdio(createServer, { legacy: 'reject' });
