import { oneLine } from '../model/text.js';
import { Monitor } from '../monitor/monitor.js';
import { answerHook } from '../reports/hook/answer.js';
import { readHookInput } from '../reports/hook/input.js';
import { defineCommand, type FlagValues } from './command.js';
import type { CommandContext } from './context.js';
import { probe, readOnly, server } from './flags/common.js';
import { monitorOptions } from './shared/monitor-options.js';

const FLAGS = {
  stop: { usage: '--stop', help: 'end a run that has lost a server for good' },
  server,
};

async function hook(flags: FlagValues<typeof FLAGS>, { host, output }: CommandContext): Promise<number> {
  const input = await readHookInput(output.streams.stdin);
  const monitor = new Monitor(
    monitorOptions({ server: flags.server, client: ['claude-code'] }, host, {
      followAgents: true,
      probing: 'never',
      useCachedProbes: true,
      history: 'all',
    }),
  );
  try {
    const warn = (message: string): void => console.error(`mcptether: ${oneLine(message)}`);
    const answer = await answerHook(input, monitor, { stop: flags.stop === true, warn });
    if (answer) output.print([JSON.stringify(answer)]);
    return 0;
  } finally {
    await monitor.close();
  }
}

export const command = defineCommand({
  flags: FLAGS,
  impliedFlags: [probe, readOnly],
  examples: [
    ['mcptether fix --hook', "install it in Claude Code's settings"],
    ['mcptether fix --hook --stop', 'and have it end a run that has lost a server'],
  ],
  run: hook,
});
