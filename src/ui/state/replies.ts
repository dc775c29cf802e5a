// Starts actions without waiting for them, and puts their replies before the user one at a time.
import type { Actions, Reply } from '../../model/actions.js';
import type { Server } from '../../model/snapshot.js';
import type { ActionCommand, KeyCommand } from '../keys.js';
import type { Scroll } from '../sizing/window.js';
import { isMovement, scrolled } from './navigation.js';
import type { RunningAction, Replies } from './state.js';

/** A `y` this soon after a stray key or another `y` is part of a word, or a key held down. */
const TYPING_GAP_MS = 700;

const LABELS: Readonly<Record<ActionCommand, string>> = {
  recheck: 'Re-checking',
  recheckAll: 'Re-checking every server',
  allowProbes: 'Allowing probes of',
  allowAllProbes: 'Allowing probes of every server',
  save: 'Saving a snapshot',
  protect: 'Planning to wrap every server',
  restart: 'Restarting',
  drill: 'Drilling',
  fix: 'Planning a repair for',
  undo: 'Looking up the last repair',
};

function addRunning(replies: Replies, action: RunningAction): Replies {
  if (replies.running.some(({ label, subject }) => label === action.label && subject === action.subject))
    return replies;
  return { ...replies, running: [...replies.running, action], notice: undefined };
}

export function startAction(
  before: Replies,
  actions: Actions,
  command: ActionCommand,
  server: Server | undefined,
  at: number,
): Replies {
  const replies = { ...before, ignoreYesUntil: 0 };
  const label = LABELS[command];
  if (
    command === 'recheckAll' ||
    command === 'save' ||
    command === 'undo' ||
    command === 'protect' ||
    command === 'allowAllProbes'
  ) {
    const run = command === 'allowAllProbes' ? actions.allowProbes : actions[command];
    return run ? addRunning(replies, { label, run }) : replies;
  }
  if (!server) return { ...replies, notice: { line: { text: 'No server is selected.', tone: 'dim' }, at } };
  const action = actions[command];
  return action
    ? addRunning(replies, { label: `${label} ${server.name}`, subject: server.id, run: () => action(server.id) })
    : replies;
}

export function finishAction(replies: Replies, action: RunningAction, reply: Reply, at: number): Replies {
  const running = replies.running.filter((other) => other !== action);
  if (reply.kind === 'notice') return { ...replies, running, notice: { line: reply, at } };
  return { ...replies, running, queued: [...replies.queued, reply] };
}

/** Opens the next report or question, unless one is open. `keyAt` is given when a key, not the reply, made way for it. */
export function openQueued(replies: Replies, keyAt?: number): Replies {
  const [reply, ...queued] = replies.queued;
  if (replies.dialog || !reply) return replies;
  const choices = reply.kind === 'question' ? reply.choices : [];
  // Among several, one that loses work has to be picked on purpose.
  const marked = choices.length === 1 || (choices[0] && !choices[0].dangerous) ? 0 : undefined;
  return {
    ...replies,
    queued,
    dialog: { reply: choices.length === 0 ? { ...reply, kind: 'report' } : reply, top: 0, marked },
    ignoreYesUntil: keyAt === undefined ? replies.ignoreYesUntil : keyAt + TYPING_GAP_MS,
  };
}

/**
 * A key while a dialog is open. Only `y` runs a choice, and `y` means nothing anywhere else, so a question that
 * opens late cannot be answered by a digit or an Enter that was meant for the panes.
 */
export function answerDialog(
  replies: Replies,
  command: KeyCommand | undefined,
  key: string,
  at: number,
  scroll?: Scroll,
): Replies {
  const { dialog } = replies;
  if (!dialog) return replies;
  const choices = dialog.reply.kind === 'question' ? dialog.reply.choices : [];
  const mark = (marked: number): Replies => (choices[marked] ? { ...replies, dialog: { ...dialog, marked } } : replies);
  const afterTyping = { ...replies, ignoreYesUntil: at + TYPING_GAP_MS };

  if (command === undefined)
    return key === 'Enter' && choices.length === 0 ? { ...afterTyping, dialog: undefined } : afterTyping;
  if (isMovement(command)) return { ...replies, dialog: { ...dialog, top: scrolled(dialog.top, command, scroll) } };
  switch (command) {
    case 'pick':
      return mark(Number(key) - 1);
    case 'next':
      return mark(((dialog.marked ?? -1) + 1) % choices.length);
    case 'previous':
      return mark((dialog.marked || choices.length) - 1);
    case 'no':
    case 'back':
      return { ...replies, dialog: undefined };
    case 'yes': {
      const choice = choices[dialog.marked ?? -1];
      if (!choice || at < replies.ignoreYesUntil) return afterTyping;
      return addRunning(
        { ...afterTyping, dialog: undefined },
        { label: choice.label, subject: choice, run: choice.run },
      );
    }
    default:
      return replies;
  }
}
