// Everything that a frame is drawn from.
import type { Line, Reply } from '../model/actions.js';
import type { ClientId } from '../model/client.js';
import { shortPath } from '../model/paths.js';
import type { Server, Snapshot } from '../model/snapshot.js';
import type { Binding, Mode } from './keys.js';
import type { Lineup } from './lineup.js';

export const PANE_NAMES = ['scopes', 'supervision', 'tools', 'log'] as const;
export type PaneName = (typeof PANE_NAMES)[number];
export type PageName = 'details' | 'findings' | 'help';

/** Where the user is looking. */
export type View = {
  readonly pane: PaneName;
  readonly zoomed: boolean;
  readonly selectedId?: string;
  readonly tableTop: number;
  readonly logTop: number;
  readonly filter: string;
  readonly typing: boolean;
  readonly client?: ClientId;
  readonly page?: PageName;
  readonly pageTop: number;
};

/** A report or a question on the screen, with the choice that is marked. */
export type Sheet = {
  readonly reply: Exclude<Reply, { kind: 'notice' }>;
  readonly top: number;
  readonly marked?: number;
};

/** What the actions have to show. */
export type Talk = { readonly underWay: readonly string[]; readonly notice?: Line; readonly sheet?: Sheet };

export type Scene = {
  readonly snapshot: Snapshot;
  readonly lineup: Lineup;
  readonly selected?: Server;
  readonly view: View;
  readonly talk: Talk;
  readonly bindings: readonly Binding[];
  /** The time that ages count up to: for a saved snapshot, when it was taken. */
  readonly now: number;
  readonly saved?: string;
  readonly badge?: string;
};

export function modeOf({ view, talk }: Pick<Scene, 'view' | 'talk'>): Mode {
  return talk.sheet?.reply.kind ?? (view.typing ? 'typing' : view.page ? 'page' : 'panes');
}

/** A file and line as a person would type them. */
export function placeOf(snapshot: Snapshot, file: string, line?: number): string {
  const project = snapshot.projects.length === 1 ? snapshot.projects[0] : undefined;
  return shortPath(file, snapshot.home, project) + (line === undefined ? '' : `:${line}`);
}
