// The demo's home: one project, four servers, and two of the classic mistakes.
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { commandLine } from '../model/text.js';
import { DEMO_TOOLS, ESSENTIAL_TOOLS } from './tools.js';

/** Writes the files, and returns the project's folder. */
export function writeDemoHome(home: string, cli: string): string {
  const project = join(home, 'code', 'api');
  const write = (file: string, content: string | object, mode?: number): void => {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof content === 'string' ? content : `${JSON.stringify(content, null, 2)}\n`, { mode });
  };
  const server = (name: string): string => `servers/${name}.mjs`;
  const program = pathToFileURL(join(dirname(cli), 'demo-server.js')).href;
  for (const name of Object.keys(DEMO_TOOLS))
    write(join(project, server(name)), `import ${JSON.stringify(program)};\n`);

  const script = join(home, 'bin', 'run-agent-hub.sh');
  write(
    script,
    `#!/bin/sh\nwhile true; do\n  ${commandLine(['node', join(project, server('agent-hub'))])}\n  sleep 1\ndone\n`,
    0o755,
  );
  symlinkSync(cli, join(home, 'bin', 'mcptether'));

  const direct = (name: string): object => ({ command: 'node', args: [server(name)] });
  const wrapped = (name: string): object => ({
    command: 'mcptether',
    args: ['wrap', '--name', name, '--', 'node', server(name)],
  });
  const local = { 'agent-hub': { ...direct('agent-hub'), env: { HUB_TOKEN: 'demo-token-4f9a1c' } } };
  write(
    join(home, '.claude.json'),
    {
      mcpServers: { 'agent-hub': { command: '${HOME}/bin/run-agent-hub.sh', args: [] }, browser: wrapped('browser') },
      projects: {
        [project]: { hasTrustDialogAccepted: true, enabledMcpjsonServers: ['knowledge', 'notes'], mcpServers: local },
      },
    },
    0o600,
  );
  write(join(project, '.mcp.json'), { mcpServers: { knowledge: direct('knowledge'), notes: wrapped('notes') } });
  write(join(project, '.mcptether.json'), { servers: { knowledge: { whitelist: 'launcher.py#ESSENTIAL_TOOLS' } } });
  write(
    join(project, 'launcher.py'),
    `ESSENTIAL_TOOLS = {\n${ESSENTIAL_TOOLS.map((tool) => `    "${tool}",\n`).join('')}}\n`,
  );
  return project;
}
