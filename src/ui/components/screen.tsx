import { Box } from 'ink';
import { memo, type ReactNode, useState } from 'react';
import { DetailsPage } from '../pages/details.js';
import { FindingsPage } from '../pages/findings.js';
import { HelpPage } from '../pages/help.js';
import { WelcomePage } from '../pages/welcome.js';
import { Panes } from '../panes/panes.js';
import { clamp, type Dimensions } from '../sizing/measure.js';
import { FIXED_ROWS, regions, shownGrid } from '../sizing/regions.js';
import { focusedTab, selectedServer } from '../state/selectors.js';
import type { State } from '../state/state.js';
import { StaleContext } from '../theme.js';
import { Banner } from './banner.js';
import { Diagnosis } from './diagnosis.js';
import { Footer } from './footer.js';
import { Header } from './header.js';
import { Messages } from './messages.js';
import { soleFrame } from './panel.js';
import { StaleNotice } from './stale-notice.js';

/** Below this width, glyphs and labels alone can overflow a line. Clipping is slow, so a wider screen does without. */
const MIN_UNCLIPPED_WIDTH = 44;

type BodyProps = { readonly state: State; readonly terminal: Dimensions; readonly height: number };

/** The open page, or else the panes. */
function Body({ state, terminal, height }: BodyProps): ReactNode {
  const { snapshot, list, view, now, replies } = state;
  const { width } = terminal;
  const selected = selectedServer(state);
  const page = { frame: soleFrame({ width, height }, !replies.dialog), top: view.pageTop };

  if (view.page === 'help') return <HelpPage {...page} bindings={state.bindings} />;
  if (view.page === 'findings') return <FindingsPage {...page} snapshot={snapshot} list={list} />;
  if (view.page === 'details' && selected) {
    const toolsFirst = focusedTab(state, shownGrid(state, terminal) !== undefined) === 'tools';
    return (
      <DetailsPage
        key={selected.id}
        toolOrder={view.toolOrder}
        toolsFirst={toolsFirst}
        {...page}
        snapshot={snapshot}
        list={list}
        server={selected}
        now={now}
      />
    );
  }
  if (snapshot.servers.length === 0) return <WelcomePage {...page} snapshot={snapshot} findings={list.fileFindings} />;

  const rows = regions(state, terminal, height);
  return (
    <>
      {rows.banner > 0 && <Banner list={list} width={width} height={rows.banner} />}
      <Panes state={state} terminal={terminal} rows={rows} />
      {rows.diagnosis > 0 && (
        <Diagnosis snapshot={snapshot} list={list} server={selected} width={width} height={rows.diagnosis} />
      )}
    </>
  );
}

type ScreenProps = { readonly state: State; readonly terminal: Dimensions; readonly badge?: string };

/** Fills the terminal exactly, however small it is. */
export const Screen = memo(function Screen({ state, terminal, badge }: ScreenProps): ReactNode {
  const { width, height } = terminal;
  const { running, notice, dialog } = state.replies;
  const { stale } = state.snapshot;
  const staleRows = stale ? clamp(Math.floor(height / 8), 0, 3) : 0;
  const room = Math.max(0, height - FIXED_ROWS - staleRows);
  const hasMessages = running.length > 0 || notice !== undefined || dialog !== undefined;
  const [messageRows, setMessageRows] = useState(0);
  const bodyRows = room - (hasMessages ? messageRows : 0);

  return (
    <Box
      flexDirection="column"
      width={width}
      height={height}
      overflowY="hidden"
      overflowX={width < MIN_UNCLIPPED_WIDTH ? 'hidden' : 'visible'}
    >
      <Header state={state} width={width} badge={badge} />
      {stale && staleRows > 0 && <StaleNotice stale={stale} isSaved={state.saved !== undefined} height={staleRows} />}
      <Box flexDirection="column" flexGrow={1} flexBasis={0} overflowY="hidden">
        <StaleContext value={stale !== undefined}>
          {bodyRows > 0 && <Body state={state} terminal={terminal} height={bodyRows} />}
        </StaleContext>
      </Box>
      {hasMessages && <Messages replies={state.replies} width={width} maxHeight={room} onHeight={setMessageRows} />}
      {height > 1 && <Footer state={state} terminal={terminal} />}
    </Box>
  );
});
