import type { Line } from '../../model/actions.js';
import { oneLine } from '../../model/text.js';
import type { EndedByProbe } from '../../model/observations.js';
import { describeEndedByProbe } from '../../rules/supervised.js';
import type { ConfiguredServer } from '../config-loader.js';

/** The `ended-by-probe` findings, for a command or a key that shows no other findings. */
export function endedByProbeLines(
  harms: readonly EndedByProbe[],
  configuredServers: readonly ConfiguredServer[],
): Line[] {
  return configuredServers.flatMap(({ registered }) =>
    harms
      .filter(({ serverId }) => serverId === registered.id)
      .flatMap((harm): Line[] => {
        const { message, fix } = describeEndedByProbe(harm, registered);
        return [
          { text: oneLine(`✖ ended-by-probe  ${registered.name}: ${message}`, 600), tone: 'error' },
          { text: `  ${oneLine(fix, 600)}`, tone: 'plain' },
        ];
      }),
  );
}
