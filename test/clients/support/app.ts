import { once } from 'node:events';
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { osOf } from '../../../src/os/index.js';

const RUN_SERVERS = `
  for (const { command, args, env } of JSON.parse(process.env.SERVERS))
    require('child_process').spawn(command, args, { env: { ...process.env, ...env } });
  console.log('ready');
  setInterval(() => {}, 1000)`.replace(/\s+/g, ' ');

/** The first word and the flags by which each app's process is known. */
const COMMAND_LINES = {
  'claude-desktop': ['/Applications/Claude.app/Contents/MacOS/Claude'],
  cursor: ['Cursor Helper: mcp-process'],
  vscode: ['/usr/share/code/code', '--utility-sub-type=node.mojom.NodeService', '--inspect-port=0'],
};

/** A real process that looks like a desktop app from outside, with these entries running as its children. */
export async function startApp(box, client, servers = []) {
  const [argv0, ...flags] = COMMAND_LINES[client];
  const env = { SERVERS: JSON.stringify(servers) };
  const app = box.start(process.execPath, ['-e', RUN_SERVERS, '--', ...flags], { argv0, env });
  await once(app.stdout, 'data');
  return app.pid;
}

/** Like Claude Desktop's launcher on macOS, this runs the command as its child and waits for it. */
export function underDisclaimer(box, { command, args, env }, flags = []) {
  const script = '#!/bin/sh\n[ "$1" = --pgroup ] && shift 2\n"$@"\nexit $?\n';
  return {
    command: box.write('~/Claude.app/Contents/Helpers/disclaimer', script, 0o755),
    args: [...flags, command, ...args],
    env,
  };
}

export function appendLines(file, lines) {
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, `${lines.join('\n')}\n`);
}

export const desktopLog = (box, name) => `${osOf(box.host).folders.appLogs('Claude')}/${name}`;

/** A line as VS Code and Cursor write it, in local time. */
export function editorLine(text) {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString();
  return `${local.replace('T', ' ').replace('Z', '')} [info] ${text}`;
}
