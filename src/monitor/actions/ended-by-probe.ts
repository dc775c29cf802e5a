import type { Line } from '../../model/actions.js';
import { oneLine } from '../../model/text.js';
import type { EndedByProbe } from '../../model/observations.js';
import type { Agent } from '../../model/snapshot.js';
import { describeEndedByProbe } from '../../rules/supervised.js';
import type { ConfiguredServer } from '../config/configured-server.js';

/** The `ended-by-probe` findings as lines of text, for the commands and actions that print no other findings. */
export function endedByProbeLines(
  endings: readonly EndedByProbe[],
  configuredServers: readonly ConfiguredServer[],
  agents: readonly Agent[],
): Line[] {
  return configuredServers.flatMap(({ registered }) =>
    endings
      .filter(({ serverId }) => serverId === registered.id)
      .flatMap((ending): Line[] => {
        const { message, fix } = describeEndedByProbe(ending, registered, agents);
        return [
          { text: oneLine(`✖ ended-by-probe  ${registered.name}: ${message}`, 600), tone: 'error' },
          { text: `  ${oneLine(fix, 600)}`, tone: 'plain' },
        ];
      }),
  );
}
