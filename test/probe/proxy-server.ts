import { createServer, request as forward } from 'node:http';
import { connect } from 'node:net';
import { listen } from './servers.js';

export const LOGIN = 'ada:p%40ss-word-7';

/** A proxy that needs `LOGIN`, and sends every request and tunnel to that loopback port. */
export async function proxyTo(port) {
  const asked = new Set();
  const admits = ({ headers }) => headers['proxy-authorization'] === `Basic ${btoa(decodeURIComponent(LOGIN))}`;
  const proxy = createServer((request, response) => {
    asked.add(request.url);
    if (!admits(request)) return response.writeHead(407).end();
    const { method, headers } = request;
    request.pipe(
      forward({ host: '127.0.0.1', port, method, headers }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
      ),
    );
  }).on('connect', (request, socket) => {
    asked.add(request.url);
    socket.on('error', () => {});
    if (!admits(request)) return socket.end('HTTP/1.1 407 Login\r\n\r\n');
    const onward = connect(port, '127.0.0.1').on('error', () => {});
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(onward).pipe(socket);
  });
  return { host: `127.0.0.1:${await listen(proxy)}`, asked };
}
