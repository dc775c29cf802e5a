import { Box } from 'ink';
import { type ReactNode, useMemo } from 'react';
import { combined, countHosts, fileFaultCounts } from '../../model/fleet/totals.js';
import { count } from '../../model/text.js';
import { timeOfDay } from '../../model/time.js';
import { verdict } from '../../model/verdict.js';
import { MARKS } from '../badges.js';
import { FLEET_KEYS } from '../keys.js';
import { HelpPage } from '../pages/help.js';
import { HostsPane } from '../panes/hosts.js';
import type { Dimensions } from '../sizing/measure.js';
import type { FleetRow } from '../state/fleet-rows.js';
import { type FleetListing, fleetModeOf, type FleetState, listingOf } from '../state/fleet-state.js';
import { problemsIn } from '../state/selectors.js';
import { Glyph } from './badge.js';
import { Clamp } from './clamp.js';
import { FooterLine, type Hint, hintOf } from './footer.js';
import { HeaderLine, type HeaderPart, tally } from './header.js';
import { soleFrame } from './panel.js';
import { Paragraph } from './paragraph.js';
import { Text } from './text.js';

/** The lines about the selected row, in a terminal that has this many. */
const EXPLANATION_ROWS = 4;
const MIN_EXPLAINED_HEIGHT = 14;

function headerParts({ fleet, filter, typing }: FleetState, width: number): HeaderPart[] {
  const totals = combined(fleet);
  return [
    { text: 'mcptether', tone: 'heading', rank: 5 },
    { text: count(countHosts(fleet), 'host'), tone: 'plain', rank: 3 },
    { text: count(totals.servers.length, 'server'), tone: 'dim', rank: 7 },
    ...tally(totals, width < 44),
    ...fileFaultCounts(fleet).map((text): HeaderPart => ({ text, tone: 'error', rank: 2 })),
    { text: filter && !typing ? `/${filter}` : '', tone: 'key', rank: 1 },
  ];
}

function hintsFor(state: FleetState, { rows, shown }: FleetListing): Hint[] {
  const mode = fleetModeOf(state);
  return FLEET_KEYS.filter(({ command, modes }) => {
    if (!modes.includes(mode)) return false;
    if (command === 'back') return mode !== 'panes' || state.filter !== '';
    if (command === 'quit') return mode !== 'typing';
    return command === 'details' || command === 'zoom' ? rows.length > 0 : true;
  }).flatMap((binding) => hintOf(binding, binding.command === 'zoom' && shown === 'all' ? 'fewer servers' : undefined));
}

/** The row's worst finding, and the file that it is from. */
function Explanation({ row: { entry, server, findings } }: { readonly row: FleetRow }): ReactNode {
  const [worst] = problemsIn(findings);
  const subject = [entry.name, server?.name ?? worst?.server].filter(Boolean).join('/');
  return (
    <>
      <Paragraph lead={worst && <Glyph of={MARKS[worst.severity]} />}>
        <Text tone="strong">{subject}</Text>
        {entry.snapshot && !server && <Text tone="dim">{` (${entry.file})`}</Text>}
        {`  ${worst?.message ?? (server ? verdict(server, findings) : '')}`}
      </Paragraph>
      {worst && (
        <Paragraph indent={2} lead={<Text tone="accent">→</Text>}>
          {worst.fix}
        </Paragraph>
      )}
      {entry.replacedBy !== undefined && <Paragraph>{`Not counted: ${entry.replacedBy} is newer.`}</Paragraph>}
    </>
  );
}

type FleetScreenProps = {
  readonly state: FleetState;
  readonly terminal: Dimensions;
  readonly paths: readonly string[];
};

/** The list of hosts. It fills the terminal exactly, however small that is. */
export function FleetScreen({ state, terminal, paths }: FleetScreenProps): ReactNode {
  const { width, height } = terminal;
  const { fleet, filter, typing, helpTop, notice, now, top } = state;
  const listing = useMemo(() => listingOf(state, terminal), [state, terminal]);
  const selected = listing.rows[listing.selectedIndex];
  const usualRows = helpTop === undefined && height >= MIN_EXPLAINED_HEIGHT ? EXPLANATION_ROWS : 0;
  const belowRows = Math.max(usualRows, notice === undefined ? 0 : 2);
  const frame = soleFrame({ width, height: Math.max(0, height - 2 - belowRows) }, true);
  const whyEmpty =
    fleet.length > 0
      ? `Nothing matches /${filter}`
      : `No snapshot (*.json) is in ${paths.join(' or ')} yet. On each machine, run mcptether watch --snapshot with a file there.`;

  return (
    <Box flexDirection="column" width={width} height={height} overflow="hidden">
      <HeaderLine parts={headerParts(state, width)} time={timeOfDay(now)} width={width} />
      <Box flexDirection="column" flexGrow={1} flexBasis={0} overflowY="hidden">
        {helpTop === undefined ? (
          <HostsPane frame={frame} listing={listing} top={top} now={now} whyEmpty={whyEmpty} />
        ) : (
          <HelpPage frame={frame} top={helpTop} bindings={FLEET_KEYS} />
        )}
      </Box>
      {belowRows > 0 && (
        <Box flexDirection="column" height={belowRows} flexShrink={0} paddingX={1}>
          <Clamp maxLines={belowRows}>
            {notice === undefined ? (
              selected && <Explanation row={selected} />
            ) : (
              <Paragraph tone="warning">{notice}</Paragraph>
            )}
          </Clamp>
        </Box>
      )}
      {height > 1 && (
        <FooterLine
          hints={hintsFor(state, listing)}
          prompt={typing ? { filter, placeholder: 'host, project, server or client' } : undefined}
          width={width}
        />
      )}
    </Box>
  );
}
