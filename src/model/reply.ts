import type { Line, Reply, Tone } from './actions.js';

export function notice(text: string, tone: Tone): Reply {
  return { kind: 'notice', text, tone };
}

export function linesOfReply(reply: Reply): readonly Line[] {
  return reply.kind === 'notice' ? [{ text: reply.text, tone: reply.tone }] : reply.lines;
}

export function hasFailed(reply: Reply): boolean {
  return linesOfReply(reply).some(({ tone }) => tone === 'error');
}
