import { actionsOf } from '../../../src/monitor/actions/actions.js';
import { CLI } from '../../support/scratch.js';

/** What the screen's keys do, for a monitor from `watching`. */
export const keysOf = (live, box, more) =>
  actionsOf(live.monitor, {
    installation: { node: process.execPath, cli: CLI },
    snapshotFolder: box.project,
    readOnly: false,
    signal: new AbortController().signal,
    ...more,
  });
