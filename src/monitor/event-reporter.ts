// Every event passes through here. It gains its host, agent and project, and goes to the timeline and to the history.
import { setTimeout as delay } from 'node:timers/promises';
import { callFields, type EventOrigin, type HistoryRecord } from '../model/history.js';
import type { RawEvent } from '../model/observations.js';
import { processKey } from '../model/process.js';
import type { Event, Snapshot } from '../model/snapshot.js';
import { oneLine } from '../model/text.js';
import { originOfEntry, recordOfEntry } from '../model/wrapper-history.js';
import type { FoundAgent } from './agents/finder.js';
import type { AgentLogs } from './agents/logs.js';
import type { ConfiguredServer } from './config/configured-server.js';
import { safePath } from './describe.js';
import { HistoryRecorder } from './history/recorder.js';
import { GRACE_MS } from './instances/connection-history.js';
import type { InstanceTracker } from './instances/tracker.js';
import { rawEventOf } from './instances/wrapped.js';
import type { PlacedWrapperEvent } from './instances/wrapper-events.js';
import type { MonitorOptions } from './options.js';
import { Timeline } from './timeline.js';

type EventSurroundings = {
  readonly agents: () => readonly FoundAgent[];
  readonly servers: () => readonly ConfiguredServer[];
  readonly logs: () => AgentLogs;
};

function originOfAgent({ process, sessionId, client }: FoundAgent): EventOrigin {
  return { agentPid: process.pid, agentKey: processKey(process), sessionId: sessionId && oneLine(sessionId), client };
}

export class EventReporter {
  readonly timeline: Timeline;
  readonly history: HistoryRecorder;
  readonly #options: MonitorOptions;
  readonly #surroundings: EventSurroundings;

  constructor(options: MonitorOptions, onEvent: (event: Event) => void, surroundings: EventSurroundings) {
    this.#options = options;
    this.#surroundings = surroundings;
    this.history = new HistoryRecorder(options);
    this.timeline = new Timeline(options.host.name, (event) => {
      const { at, count: _count, ...fields } = event;
      // These have no collector: the timeline finds incidents by itself.
      if (event.kind === 'incident') this.history.addEvent({ ...fields, at: Date.parse(at) });
      onEvent(event);
    });
  }

  report(event: RawEvent): void {
    const located = this.#located(event);
    this.history.addEvent(located);
    this.#show(located);
  }

  /** For an event about mcptether itself. The message must be masked already. */
  reportOwn(severity: Event['severity'], kind: string, message: string): void {
    const at = this.#options.host.now();
    this.report({ at, server: null, serverId: null, kind, source: 'monitor', severity, message });
  }

  reportWrapperEvent({ wrapper, entry, agent, server }: PlacedWrapperEvent): void {
    const { host } = this.#options;
    // The wrapper's own account holds where it has one: by now the agent may be in another session.
    const origin = { ...originOfEntry(wrapper, entry), ...(agent && originOfAgent(agent)), ...entry.agent };
    const event = server && rawEventOf(wrapper, entry, server);
    // A wrapper of release 0.1.0 keeps no history, and any may have found the disk full.
    if (!entry.isKept) {
      const record = recordOfEntry(wrapper, entry, host.name);
      const remasked = event && { message: server.registered.masker.text(record.message), fix: event.remedy };
      this.history.add({ ...record, ...origin, ...remasked });
    }
    const agentPid = agent?.process.pid ?? origin.agentPid;
    if (event) this.#show({ ...event, ...origin, host: host.name, agentPid, ...callFields(entry.tools) });
  }

  /** Writes the waiting events and the snapshot's findings to the history, and warns once if that fails. */
  saveAfterPoll(snapshot: Snapshot): void {
    const { history } = this;
    const hadFailed = history.failure !== undefined;
    history.addFindings(snapshot);
    history.save();
    if (history.failure && !hadFailed)
      this.reportOwn('warning', 'history-failed', `the history cannot be written: ${oneLine(history.failure)}`);
  }

  /**
   * A death that was reported with no grace period may be a client quitting. This waits, polls again, and takes back
   * those that the second look does not bear out: the agent has ended, or had ended the server itself.
   */
  async confirmDeaths(tracker: InstanceTracker, poll: () => Promise<void>): Promise<void> {
    const deaths = this.history.newDeaths();
    if (deaths.length === 0 || !this.history.isWritable) return;
    await delay(GRACE_MS);
    await poll().catch(() => undefined);
    const isLost = ({ serverId, agentPid }: HistoryRecord): boolean =>
      tracker.of(serverId ?? '').missingInstances.some((one) => one.kind === 'lost' && one.agentPid === agentPid);
    const mistaken = deaths.filter((death) => !isLost(death));
    this.history.discard(
      (record) =>
        ['gone', 'agent-ended'].includes(record.kind) &&
        mistaken.some(({ serverId, agentPid }) => serverId === record.serverId && agentPid === record.agentPid),
    );
  }

  /** Call when these agents have ended, before the tracker hears of it. Their time without tools is then over. */
  agentsEnded(ended: readonly FoundAgent[], tracker: InstanceTracker): void {
    for (const { registered } of this.#surroundings.servers())
      for (const { kind, agentPid } of tracker.of(registered.id).missingInstances) {
        const agent = ended.find(({ process }) => process.pid === agentPid);
        if (!agent || (kind !== 'lost' && kind !== 'failed')) continue;
        this.history.addEvent(
          this.#located({
            at: this.#options.host.now(),
            server: oneLine(registered.name),
            serverId: registered.id,
            owner: processKey(agent.process),
            kind: 'agent-ended',
            identity: processKey(agent.process),
            source: 'process',
            severity: 'info',
            message: `agent ${agent.label} ended without it`,
          }),
        );
      }
  }

  #located(event: RawEvent): RawEvent {
    const { agents, servers, logs } = this.#surroundings;
    const agent = agents().find(({ process }) => processKey(process) === event.owner);
    const registered = servers().find((one) => one.registered.id === event.serverId)?.registered;
    const project = agent && !agent.servesAllFolders ? agent.project : registered?.main.project;
    const isEnd = event.death === true || event.kind === 'gone' || event.kind === 'connect-failed';
    return {
      ...event,
      host: this.#options.host.name,
      project: project && safePath(project),
      client: registered?.adapter.id,
      ...(agent && originOfAgent(agent)),
      ...(agent && registered && isEnd && logs().lastWords(agent, registered, event.at)),
    };
  }

  #show(event: RawEvent): void {
    const { servers: selected } = this.#options;
    if (selected.length === 0 || selected.includes(event.server ?? '')) this.timeline.add(event);
  }
}
