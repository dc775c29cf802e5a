// Which panes show, and how many rows each part of the screen gets. The components lay themselves out within that.
import { fileProblems } from '../state/selectors.js';
import type { ServerList } from '../state/server-list.js';
import { PANE_NAMES, type PaneName, type State } from '../state/state.js';
import { clamp, largest, type Dimensions, sum, widest } from './measure.js';

/** The header and the footer. */
export const FIXED_ROWS = 2;
/** A table's border and column titles. */
export const TABLE_FRAME_ROWS = 3;
const MIN_PANE_ROWS = 6;
const MIN_GRID_WIDTH = 76;
const MIN_STACK_WIDTH = 36;
const MIN_DIAGNOSIS_ROWS = 3;
const MIN_LOG_ROWS = 4;

/** Rows of panes, from top to bottom. */
export type Grid = readonly (readonly PaneName[])[];
const TWO_BY_TWO: Grid = [PANE_NAMES.slice(0, 2), PANE_NAMES.slice(2)];
const STACK: Grid = PANE_NAMES.map((name) => [name]);

/** The finding about a whole file, above the panes. */
function bannerRows(list: ServerList, { width, height }: Dimensions): number {
  const [worst] = fileProblems(list);
  if (!worst || height < 8) return 0;
  const lines = Math.ceil(widest([`${worst.message} ${worst.fix}`]) / Math.max(1, width - 24));
  return clamp(lines, 1, height < 20 ? 1 : height < 30 ? 2 : 3);
}

/** It follows the terminal and not the text, so that the panes stay put as the cursor moves. */
function diagnosisRows({ width, height }: Dimensions): number {
  if (height < 22) return height < 16 ? MIN_DIAGNOSIS_ROWS : 4;
  if (width < MIN_GRID_WIDTH) return height < 37 ? 5 : 7;
  return width < 140 ? 5 : 4;
}

/** The line that says that probes wait for consent. */
function consentRows({ snapshot }: State): number {
  return snapshot.servers.some(({ probe }) => probe.needsConsent) ? 1 : 0;
}

/** What a pane needs to show every server, and what it could use. Neither depends on the cursor. */
function rowsFor(pane: PaneName, state: State): { readonly min: number; readonly wanted: number } {
  const { list, snapshot } = state;
  const table = TABLE_FRAME_ROWS + list.unfilteredRows;
  const { servers, events } = snapshot;
  const withPreview = (lines: readonly number[]): number => table + 1 + largest(lines);
  switch (pane) {
    case 'scopes':
      return { min: table, wanted: withPreview(servers.map(({ registrations }) => 2 * registrations.length)) };
    case 'supervision':
      return { min: table, wanted: withPreview(servers.map(({ instances }) => 4 * Math.max(1, instances.length))) };
    case 'tools':
      return {
        min: table + consentRows(state),
        wanted: withPreview(servers.map(({ tools }) => 2 + Math.ceil((tools?.offered.length ?? 0) / 3))),
      };
    case 'log':
      return { min: MIN_PANE_ROWS, wanted: 2 + events.length };
  }
}

function rowNeeds(state: State, grid: Grid, need: 'min' | 'wanted'): number[] {
  return grid.map((panes) => largest(panes.map((pane) => rowsFor(pane, state)[need])));
}

/** The height of each row of panes. Each line goes to the shortest row that needs it, or else that can use it. */
export function shareHeight(state: State, grid: Grid, height: number): number[] {
  const limits = [rowNeeds(state, grid, 'min'), rowNeeds(state, grid, 'wanted'), grid.map(() => Infinity)];
  const heights = grid.map(() => 0);
  for (const limit of limits) {
    for (let level = 0; level < height; level++) {
      heights.forEach((own, row) => {
        if (own === level && own < (limit[row] ?? 0) && sum(heights) < height) heights[row] = own + 1;
      });
    }
  }
  return heights;
}

/** How the four panes would be placed in this terminal, if at all, and whether they would show every server. */
export function fourPanes(state: State, terminal: Dimensions): { readonly grid?: Grid; readonly showsAll: boolean } {
  const height = terminal.height - FIXED_ROWS - bannerRows(state.list, terminal) - diagnosisRows(terminal);
  const grid = terminal.width >= MIN_GRID_WIDTH ? TWO_BY_TWO : STACK;
  if (terminal.width < MIN_STACK_WIDTH || height < grid.length * MIN_PANE_ROWS) return { showsAll: false };
  return { grid, showsAll: sum(rowNeeds(state, grid, 'min')) <= height };
}

/** The grid on the screen. Undefined when one tab shows at a time. */
export function shownGrid(state: State, terminal: Dimensions): Grid | undefined {
  const { grid, showsAll } = fourPanes(state, terminal);
  const layout = state.view.layout ?? (showsAll ? 'grid' : 'tabs');
  return layout === 'grid' ? grid : undefined;
}

export type Regions = {
  readonly banner: number;
  readonly panes: number;
  /** The log under the overview. */
  readonly events: number;
  readonly diagnosis: number;
};

/** Shares `height` out. It is less than the terminal has between header and footer while a notice or a dialog shows. */
export function regions(state: State, terminal: Dimensions, height: number): Regions {
  const { snapshot, view, replies } = state;
  const banner = height < 6 ? 0 : bannerRows(state.list, terminal);
  const room = height - banner;
  const covered = terminal.height - FIXED_ROWS - height;
  const usual = diagnosisRows(terminal) - covered;
  const inOverview = !shownGrid(state, terminal) && view.tab === 'overview';
  const spare = inOverview ? room - usual - TABLE_FRAME_ROWS - snapshot.servers.length - consentRows(state) : 0;
  const events = spare >= MIN_LOG_ROWS ? spare : 0;
  // The diagnosis takes the rows that are too few for a log, and gives up rows to an overview that would scroll.
  const wanted = replies.dialog ? 1 : Math.max(MIN_DIAGNOSIS_ROWS, usual + spare - events);
  const diagnosis = clamp(room - 4, 0, wanted);
  return { banner, panes: room - events - diagnosis, events, diagnosis };
}
