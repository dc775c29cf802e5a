import { Box } from 'ink';
import type { ReactNode } from 'react';
import { RULES, type Step } from '../../model/rules.js';
import type { Server } from '../../model/snapshot.js';
import { connectionsOf } from '../../model/caveats.js';
import { connectionMark, type Mark } from '../../model/verdict.js';
import { type PanelFrame, inside, MIN_BORDERED_WIDTH, soleFrame } from '../components/panel.js';
import type { Dimensions } from '../sizing/measure.js';
import { type Grid, type Regions, shareHeight, shownGrid, TABLE_FRAME_ROWS } from '../sizing/regions.js';
import { focusedTab, selectedServer } from '../state/selectors.js';
import type { State, TabName } from '../state/state.js';
import { summarise } from '../state/summary.js';
import { LogPane } from './log.js';
import { OverviewPane } from './overview.js';
import { ScopesPane } from './scopes.js';
import { SupervisionPane } from './supervision.js';
import { PaneTitle, Tabs } from './titles.js';
import { ConsentNote, ToolsPane } from './tools.js';

/** In the grid, a finding marks its server's row in one pane. The log has no rows, so step 5 goes to Supervision. */
const PANE_OF_STEP: Readonly<Record<Step, TabName>> = {
  1: 'scopes',
  2: 'scopes',
  3: 'tools',
  4: 'supervision',
  5: 'supervision',
};
/** The right-hand panes have more to say. */
const LEFT_SHARE = 0.45;

type PaneProps = {
  readonly state: State;
  readonly tab: TabName;
  readonly frame: PanelFrame;
  readonly title: ReactNode;
  /** It is the open tab, so its marks stand for the other panes too. */
  readonly alone?: boolean;
};

function Pane({ state, tab, frame, title, alone = false }: PaneProps): ReactNode {
  const { snapshot, list, view, now } = state;
  if (tab === 'log') {
    return (
      <LogPane
        frame={frame}
        title={title}
        events={snapshot.events}
        list={list}
        now={now}
        selectedId={view.selectedId}
        paused={view.pausedLog}
        showRoutine={view.showRoutine}
        maxLines={alone ? 8 : 3}
      />
    );
  }
  const markOf = (server: Server): Mark | undefined => {
    const findings = list.findingsOf(server);
    if (alone) return summarise(server, findings).mark;
    const found = findings.find(({ rule }) => PANE_OF_STEP[RULES[rule].step] === tab)?.severity;
    const [connection] = tab === 'supervision' && (found ?? 'info') === 'info' ? connectionsOf(server) : [];
    return connection && connection.state !== 'ok' ? connectionMark(connection) : found;
  };
  const table = { frame, title, snapshot, list, now, markOf, selected: selectedServer(state), top: view.tableTop };
  const waiting = list.servers.filter(({ probe }) => probe.needsConsent).length;
  const note = waiting > 0 && (
    <ConsentNote waiting={waiting} canAllow={state.actions.allowProbes !== undefined} width={inside(frame).width} />
  );
  switch (tab) {
    case 'overview':
      // Here a row for a server comes before the note.
      return <OverviewPane {...table} note={frame.height > TABLE_FRAME_ROWS + list.servers.length && note} />;
    case 'scopes':
      return <ScopesPane {...table} />;
    case 'supervision':
      return <SupervisionPane {...table} />;
    case 'tools':
      return <ToolsPane {...table} note={note} order={view.toolOrder} />;
  }
}

type GridProps = Dimensions & { readonly state: State; readonly grid: Grid };

function PaneGrid({ state, grid, width, height }: GridProps): ReactNode {
  const heights = shareHeight(state, grid, height);
  const left = Math.floor(width * LEFT_SHARE);
  const focus = state.replies.dialog ? undefined : focusedTab(state, true);
  return grid.map((tabs, row) => (
    <Box key={row} flexShrink={0}>
      {tabs.map((tab, column) => {
        const own = tabs.length === 1 ? width : column === 0 ? left : width - left;
        const frame = { width: own, height: heights[row] ?? 0, focused: tab === focus, bordered: true };
        return (
          <Pane
            key={tab}
            state={state}
            tab={tab}
            frame={frame}
            title={<PaneTitle tab={tab} focused={frame.focused} />}
          />
        );
      })}
    </Box>
  ));
}

type PanesProps = { readonly state: State; readonly terminal: Dimensions; readonly rows: Regions };

/** The four panes, or else one tab. Room that the overview does not need goes to the log. */
export function Panes({ state, terminal, rows }: PanesProps): ReactNode {
  const { width } = terminal;
  const grid = shownGrid(state, terminal);
  // Under a dialog the grid may be left too little room to show a row.
  if (grid && rows.panes >= grid.length * (TABLE_FRAME_ROWS + 1)) {
    return <PaneGrid state={state} grid={grid} width={width} height={rows.panes} />;
  }
  const { tab } = state.view;
  const sole = soleFrame({ width, height: rows.panes }, !state.replies.dialog);
  const allFit = rows.panes >= TABLE_FRAME_ROWS + state.snapshot.servers.length;
  const frame = { ...sole, bordered: sole.bordered || (allFit && width >= MIN_BORDERED_WIDTH) };
  return (
    <>
      <Pane state={state} tab={tab} frame={frame} title={<Tabs open={tab} width={inside(frame).width - 2} />} alone />
      {rows.events > 0 && (
        <Pane state={state} tab="log" frame={{ ...frame, height: rows.events, focused: false }} title="Latest events" />
      )}
    </>
  );
}
