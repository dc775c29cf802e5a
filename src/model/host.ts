import { join } from 'node:path';

export type Environment = Readonly<Record<string, string | undefined>>;

/** What a platform has for keeping a program alive. */
export type ServiceManager = 'systemd' | 'launchd';

/** The machine as the program sees it. Passed in, so that a test or the demo can use another home folder. */
export type Host = {
  /** The host name, which tells this machine's snapshots and events from those of others. */
  readonly name: string;
  readonly home: string;
  readonly cwd: string;
  readonly env: Environment;
  readonly platform: NodeJS.Platform;
  /** Where machine-wide paths such as /etc start. */
  readonly root: string;
  readonly now: () => number;
};

/** Where mcptether keeps its state. It ignores XDG_STATE_HOME: Codex and the desktop clients strip XDG_* before they start a wrapper. */
export function stateFolder(home: string): string {
  return join(home, '.local', 'state', 'mcptether');
}
