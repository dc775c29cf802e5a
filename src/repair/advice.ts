// What a running agent needs once a server's entry has changed.
import type { RegisteredServer, Standing } from '../clients/survey.js';
import { CLIENT_TITLES } from '../model/client.js';
import type { Host } from '../model/host.js';
import { commandLine } from '../model/text.js';
import type { Situation } from './situation.js';

/** After an edit, Claude Code's `/mcp reconnect` starts the new entry and leaves the old instance running. */
function leftoverAdvice(name: string, { project }: Standing, host: Host): string {
  const where = project === host.cwd ? [] : ['--project', project];
  const command = commandLine(['mcptether', 'fix', name, ...where, '--end-orphans', '--yes']);
  return `That can leave the old ${name} running, with any port or lock that it holds. So then run ${command}, and if that ends it, reconnect once more.`;
}

export function reconnectAdvice(server: RegisteredServer, { snapshot }: Situation, host: Host): string[] {
  const { id, name, standings, main } = server;
  const instances = snapshot.servers.find((one) => one.id === id)?.instances ?? [];
  const users = standings.filter((standing) => standing.winner ?? standing === main);
  const running = users.filter(({ agent }) => instances.some(({ agentPid }) => agentPid === agent?.process.pid));
  return [
    ...users.map(({ adapter }) => `If ${CLIENT_TITLES[adapter.id]} is running, ${adapter.reconnect(name)}.`),
    ...running.map((standing) => leftoverAdvice(name, standing, host)),
  ];
}
