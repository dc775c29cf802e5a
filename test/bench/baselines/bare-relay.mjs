// The baseline for `wrap --url`: posts each line to the URL in its arguments, and prints what comes back.
import { request } from 'node:http';
import { createInterface } from 'node:readline';

const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };

createInterface({ input: process.stdin }).on('line', (line) => {
  request(process.argv[2], { method: 'POST', headers }, (response) => {
    const session = response.headers['mcp-session-id'];
    if (session) headers['mcp-session-id'] = session;
    let body = '';
    response.setEncoding('utf8').on('data', (text) => (body += text));
    response.on('end', () => {
      for (const [, message] of body.matchAll(/^(?:data: )?(\{.*)$/gm)) process.stdout.write(`${message}\n`);
    });
  }).end(line);
});
