// Advice printed after a repair. A running agent does not notice that a config changed, so the user has to reconnect.
import type { RegisteredServer } from '../clients/discovery.js';
import { readWrapLine } from '../files/wrap-line.js';
import { wrapPrefix } from '../model/code-server.js';
import type { ConfigEntry } from '../model/config-entry.js';
import type { RepairOptions } from './options.js';
import { CLIENT_TITLES } from '../model/client.js';
import type { Host } from '../model/host.js';
import { groupBy } from '../model/group-by.js';
import { shortPath } from '../model/paths.js';
import { commandLine } from '../model/text.js';
import type { PlanItem } from './steps/context.js';
import type { RepairInput } from './input.js';

const advice = (text: string): PlanItem => ({ kind: 'reconnect', text });

/** What to say in place of a repair, for a server that a program gives its agent in code. */
export function codeAdvice({ name, file, written }: ConfigEntry, { wrap, serverIds }: RepairOptions): PlanItem[] {
  const needsWrap = wrap && written?.transport === 'stdio' && !readWrapLine(written.words);
  if (!needsWrap && !serverIds) return [];
  const next = needsWrap ? ` There, put ${wrapPrefix(name)} before its command.` : '';
  const text = `${name}: ${file} gives it in code, so no file is edited.${next}`;
  return [{ kind: 'skipped', line: { text, tone: needsWrap ? 'warning' : 'dim' } }];
}

export function reconnectItems({ name, configs, main }: RegisteredServer): PlanItem[] {
  return configs
    .filter((config) => config.winner ?? config === main)
    .map(({ adapter }) => {
      const [title, step] = [CLIENT_TITLES[adapter.id], adapter.reconnect(name)];
      const ifRunning = `If ${title} is running, ${step}.`;
      const isRunning = configs.some((config) => config.adapter === adapter && config.agent);
      return { kind: 'reconnect', text: isRunning ? `For ${title}, ${step}.` : ifRunning, afterUndo: ifRunning };
    });
}

/** One line for each running agent that still has the old entries of these servers. */
export function agentsToReconnect(servers: readonly RegisteredServer[], home: string): string[] {
  const uses = servers.flatMap(({ name, configs }) =>
    configs.flatMap(({ adapter, agent, project, winner }) =>
      agent && winner ? { name, pid: agent.process.pid, title: CLIENT_TITLES[adapter.id], project } : [],
    ),
  );
  return [...groupBy(uses, ({ pid }) => pid).values()].flatMap((own) => {
    const names = [...new Set(own.map(({ name }) => name))].join(', ');
    return own.slice(0, 1).map(({ title, pid, project }) => `${title} ${pid} in ${shortPath(project, home)}: ${names}`);
  });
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
