import type { MessageWriter } from '../../protocol/message-writer.js';
import type { ErrorMessages } from './error-messages.js';
import type { Handshake } from './handshake.js';
import type { Lifecycle } from './lifecycle.js';
import type { ListCache } from './list-cache.js';
import type { SessionMemory } from './memory.js';
import type { OwnRequests } from './own-requests.js';
import type { SessionLimits, SessionPorts } from './ports.js';

/** What the parts of a session share. */
export type SessionParts = {
  readonly ports: SessionPorts;
  readonly limits: SessionLimits;
  readonly client: MessageWriter;
  readonly server: MessageWriter;
  readonly handshake: Handshake;
  readonly own: OwnRequests;
  readonly lifecycle: Lifecycle;
  readonly errors: ErrorMessages;
  readonly lists: ListCache;
  readonly memory: SessionMemory;
  /** A request other than a list or a check has ended. */
  readonly used: () => void;
};
