// The test server, as one that tolerates no second instance. With PID_FILE it ends the instance named there when it
// starts. With HOLD_PORT it fails to start while another instance has that port.
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';

const { PID_FILE, HOLD_PORT } = process.env;
if (PID_FILE) {
  try {
    process.kill(Number(readFileSync(PID_FILE, 'utf8')), 'SIGTERM');
  } catch {
    // It is the first.
  }
  writeFileSync(PID_FILE, String(process.pid));
  process.on('exit', () => writeFileSync(PID_FILE, 'none'));
}
if (HOLD_PORT) await once(createServer().listen(Number(HOLD_PORT), '127.0.0.1').unref(), 'listening');
await import('../../support/mcp-server.mjs');
