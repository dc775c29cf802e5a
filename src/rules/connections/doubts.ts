/** Every reason why a connection is unverified, and what would settle it. docs/reference/connections.md lists them. */
export const DOUBTS = {
  starting: { evidence: 'The agent is still starting it.', next: 'Wait for the handshake.' },
  remote: {
    evidence: 'Nothing shows whether the agent has a session with this remote server.',
    next: 'Have the agent call one of its tools, or put it behind mcptether wrap.',
  },
  'not-started': {
    evidence: 'No process or log line shows that the agent has started it.',
    next: 'Restart the agent if the entry is newer than it is. Under mcptether wrap, every start is recorded.',
  },
  unmatched: {
    evidence: 'The processes of the agent cannot be matched to its servers.',
    next: 'Put it behind mcptether wrap, which names its process.',
  },
  'not-probed': {
    evidence: 'Its process runs, but no probe has shown that this client accepts it.',
    next: 'Probe it with mcptether check, or put it behind mcptether wrap.',
  },
  'maybe-released': {
    evidence: 'Its process ended, and this client may have ended it on purpose.',
    next: 'Have the agent call one of its tools.',
  },
  'maybe-refused': {
    evidence: 'This client is reported to refuse such a server, which has not been confirmed.',
    next: 'Have the agent call one of its tools.',
  },
  'maybe-replaced': {
    evidence: 'Its shell loop may have restarted it since the handshake.',
    next: 'Replace the loop with mcptether wrap.',
  },
} as const;

export type Doubt = keyof typeof DOUBTS;
