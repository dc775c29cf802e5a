import { CLIENT_TITLES } from '../../model/client.js';
import { shortPath } from '../../model/paths.js';
import type { Finding, Server, Snapshot } from '../../model/snapshot.js';
import { dotted } from '../format.js';
import { commandIn, type KeyCommand, type Mode } from '../keys.js';
import { clientsOf, type ServerList } from './server-list.js';
import type { State, TabName } from './state.js';

export function modeOf({ view, replies }: State): Mode {
  return replies.dialog?.reply.kind ?? (view.typing ? 'typing' : view.page ? 'page' : 'panes');
}

export function commandFor(state: State, key: string): KeyCommand | undefined {
  return commandIn(state.bindings, modeOf(state), key);
}

export function selectedServer({ list, view }: State): Server | undefined {
  return list.servers.find(({ id }) => id === view.selectedId);
}

export function focusedTab({ view }: State, inGrid: boolean): TabName {
  return inGrid ? view.pane : view.tab;
}

/** Errors and warnings, without the info findings. */
export function problemsIn(findings: readonly Finding[]): Finding[] {
  return findings.filter(({ severity }) => severity !== 'info');
}

export function fileProblems(list: ServerList): Finding[] {
  return problemsIn(list.fileFindings);
}

/** A server's client and project, each only when there are several. */
export function ownerLabel(snapshot: Snapshot, list: ServerList, server: Server): string {
  const clients = clientsOf(server).map((id) => CLIENT_TITLES[id]);
  return dotted(
    list.clients.length > 1 && clients.join(', '),
    list.severalProjects && shortPath(server.project, snapshot.home),
  );
}
