// Runs actions without waiting for them, and puts their replies before the user one at a time.
import type { Actions, Line, Reply } from '../model/actions.js';
import type { Server } from '../model/snapshot.js';
import { messageOf } from '../model/text.js';
import { MINUTE } from './draw/figures.js';
import type { Scroll } from './draw/panel.js';
import type { Command } from './keys.js';
import { isMovement, scrolled } from './navigation.js';
import type { Sheet, Talk } from './scene.js';

/** A `y` this soon after a stray key or another `y` is part of a word, or a key held down. */
const TYPING_GAP = 700;
/** A notice outlives the keys that were already on their way. */
const READING_TIME = 3000;

const DOING: Readonly<Record<keyof Actions, string>> = {
  recheck: 'Re-checking',
  recheckAll: 'Re-checking every server',
  allowProbes: 'Allowing probes',
  save: 'Saving a snapshot',
  restart: 'Restarting',
  drill: 'Drilling',
  fix: 'Planning a repair for',
  undo: 'Looking up the last repair',
};

export class Conversation {
  private readonly running = new Set<{ readonly label: string; readonly subject: unknown }>();
  private notice?: { readonly line: Line; readonly at: number };
  private sheet?: Sheet;
  private readonly waiting: Sheet['reply'][] = [];
  private deafUntil = 0;

  constructor(
    private readonly actions: Actions,
    private readonly now: () => number,
    private readonly replied: () => void,
  ) {}

  talk(): Talk {
    const fresh = this.notice && this.now() - this.notice.at < MINUTE;
    const underWay = [...this.running].map(({ label }) => label);
    return { underWay, notice: fresh ? this.notice?.line : undefined, sheet: this.sheet };
  }

  ask(name: keyof Actions, server: Server | undefined): void {
    this.deafUntil = 0;
    if (name === 'recheckAll' || name === 'save' || name === 'undo') {
      const action = this.actions[name];
      if (action) void this.run(DOING[name], action);
      return;
    }
    const action = this.actions[name];
    if (!server) this.say({ text: 'No server is selected.', tone: 'dim' });
    else if (action) void this.run(`${DOING[name]} ${server.name}`, () => action(server.id), server.id);
  }

  allowAllProbes(): void {
    const { allowProbes } = this.actions;
    if (allowProbes) void this.run(DOING.allowProbes, () => allowProbes());
  }

  /** Opens the next report or question, unless one is open. `afterKey`: a key, not the reply, made way for it. */
  openWaiting(afterKey: boolean): void {
    const reply = this.sheet ? undefined : this.waiting.shift();
    if (!reply) return;
    // Among several, one that loses work has to be picked on purpose.
    const preset = reply.kind === 'question' && (reply.choices.length === 1 || !reply.choices[0]?.dangerous);
    const empty = reply.kind === 'question' && reply.choices.length === 0;
    this.sheet = { reply: empty ? { ...reply, kind: 'report' } : reply, top: 0, marked: preset ? 0 : undefined };
    if (afterKey) this.deafUntil = this.now() + TYPING_GAP;
  }

  dismissNotice(atOnce: boolean): void {
    if (this.notice && (atOnce || this.now() - this.notice.at >= READING_TIME)) this.notice = undefined;
  }

  /**
   * A key while a sheet is open. Only `y` runs a choice, and `y` means nothing anywhere else, so a question that
   * opens late cannot be answered by a digit or an Enter that was meant for the panes.
   */
  press(command: Command | undefined, key: string, scroll: Scroll): void {
    const { sheet } = this;
    if (!sheet) return;
    const choices = sheet.reply.kind === 'question' ? sheet.reply.choices : [];
    const mark = (index: number): void => {
      if (choices[index]) this.sheet = { ...sheet, marked: index };
    };
    const deaf = this.now() < this.deafUntil;
    const choice = choices[sheet.marked ?? -1];
    if (command === undefined || command === 'yes') this.deafUntil = this.now() + TYPING_GAP;
    if (command === undefined) {
      if (key === 'Enter' && choices.length === 0) this.sheet = undefined;
    } else if (isMovement(command)) this.sheet = { ...sheet, top: scrolled(command, scroll) };
    else if (command === 'pick') mark(Number(key) - 1);
    else if (command === 'next') mark(((sheet.marked ?? -1) + 1) % choices.length);
    else if (command === 'previous') mark((sheet.marked || choices.length) - 1);
    else if (command === 'no' || command === 'back') this.sheet = undefined;
    else if (command === 'yes' && choice && !deaf) {
      this.sheet = undefined;
      void this.run(choice.label, choice.run, choice);
    }
  }

  private say(line: Line): void {
    this.notice = { line, at: this.now() };
  }

  private async run(label: string, action: () => Promise<Reply>, subject?: unknown): Promise<void> {
    if ([...this.running].some((job) => job.label === label && job.subject === subject)) return;
    const job = { label, subject };
    this.running.add(job);
    this.notice = undefined;
    // The executor turns an action that throws at once into one that rejects.
    const reply = await new Promise<Reply>((resolve) => resolve(action())).catch(
      (error: unknown): Reply => ({ kind: 'notice', tone: 'error', text: `${label} failed: ${messageOf(error)}` }),
    );
    this.running.delete(job);
    if (reply.kind === 'notice') this.say(reply);
    else this.waiting.push(reply);
    this.replied();
  }
}
