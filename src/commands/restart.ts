import { hasFailed } from '../model/reply.js';
import { isLoopedListener, isRestartable, offerRestart, refusal, restartAll } from '../monitor/actions/restart.js';
import { Monitor } from '../monitor/monitor.js';
import { defineCommand, type ValuesOf } from './command.js';
import { DEFAULT_TIMEOUT_SECONDS, probe, SELECTION, timeout, yes } from './flags.js';
import { optionsOf } from './monitor-options.js';
import { membersNamed } from './named.js';
import { converse, hasTerminal, print } from './output.js';
import { pid } from './values.js';

const FLAGS = {
  all: { usage: '--all', help: 'every wrapped server; with a name, every instance of it' },
  agent: { usage: '--agent <pid>', help: "only this agent's instance", read: pid },
  yes,
  ...SELECTION,
  timeout: {
    ...timeout,
    help: `how long a shell loop may take to bring its listener back (default: ${DEFAULT_TIMEOUT_SECONDS})`,
  },
};

async function restart(flags: ValuesOf<typeof FLAGS>, [name]: readonly string[]): Promise<number> {
  if (name === undefined && !flags.all) throw new Error('name a server to restart, or pass --all.');
  const monitor = new Monitor(optionsOf(flags, { followAgents: true, probing: 'never' }));
  try {
    await monitor.look();
    const { shown, tracker } = monitor.collectors;
    const members = name === undefined ? shown : membersNamed(monitor, name);
    const instancesOf = (id: string): ReturnType<typeof tracker.instances> =>
      tracker.of(id).instances.filter(({ agentPid }) => agentPid === (flags.agent ?? agentPid));
    const targets = members.flatMap((configured) =>
      instancesOf(configured.registered.id).map((instance) => ({ configured, instance })),
    );
    // `--all` is for what we supervise. Ending a process that we did not start takes its name, or --yes.
    const chosen = targets.filter(({ instance }) =>
      name !== undefined || flags.yes ? isRestartable(instance) : instance.wrapper,
    );
    if (chosen.length === 0) {
      if (flags.agent !== undefined && targets.length === 0)
        print([`Agent ${flags.agent} has no instance of ${name ?? 'any server'}.`]);
      else
        print(
          name === undefined
            ? ['No wrapped server is running.']
            : members.flatMap((configured) => refusal(configured, instancesOf(configured.registered.id))),
        );
      return name === undefined && flags.agent === undefined ? 0 : 1;
    }
    const asks = chosen.some(({ instance }) => isLoopedListener(instance)) || (hasTerminal() && !flags.all);
    const reply = await converse(
      await (asks ? offerRestart(monitor, chosen) : restartAll(monitor, chosen)),
      flags.yes === true,
    );
    const others = targets.filter((target) => !chosen.includes(target) && target.instance.state !== 'orphan');
    if (others.length > 0)
      print([
        `Left alone, since they are not wrapped: ${others.map(({ instance }) => `process ${instance.top.pid}`).join(', ')}.`,
      ]);
    return reply.kind === 'question' || hasFailed(reply) ? 1 : 0;
  } finally {
    await monitor.close();
  }
}

export const command = defineCommand({
  flags: FLAGS,
  alwaysObeys: [probe],
  examples: [['mcptether restart knowledge', 'after editing its code']],
  run: restart,
});
