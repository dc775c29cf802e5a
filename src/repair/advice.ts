// Advice printed after a repair. A running agent does not notice that a config changed, so the user has to reconnect.
import type { RegisteredServer } from '../clients/discovery.js';
import { CLIENT_TITLES } from '../model/client.js';
import type { Host } from '../model/host.js';
import { commandLine } from '../model/text.js';
import type { PlanItem } from './steps/context.js';
import type { RepairInput } from './input.js';

const advice = (text: string): PlanItem => ({ kind: 'reconnect', text });

export function reconnectAdvice({ name, configs, main }: RegisteredServer): PlanItem[] {
  return configs
    .filter((config) => config.winner ?? config === main)
    .map(({ adapter }) => advice(`If ${CLIENT_TITLES[adapter.id]} is running, ${adapter.reconnect(name)}.`));
}

/** After an edit, Claude Code's `/mcp reconnect` starts the new entry and leaves the old instance running. */
export function oldInstanceAdvice(
  { id, name, configs }: RegisteredServer,
  { snapshot }: RepairInput,
  host: Host,
): PlanItem[] {
  const instances = snapshot.servers.find((one) => one.id === id)?.instances ?? [];
  const running = configs.filter(({ agent }) => instances.some(({ agentPid }) => agentPid === agent?.process.pid));
  return running.map(({ project }) => {
    const where = project === host.cwd ? [] : ['--project', project];
    const command = commandLine(['mcptether', 'fix', name, ...where, '--end-orphans', '--yes']);
    return advice(
      `That can leave the old ${name} running, with any port or lock that it holds. ` +
        `So then run ${command}, and if that ends it, reconnect once more.`,
    );
  });
}
