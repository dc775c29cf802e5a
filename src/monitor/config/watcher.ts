// Holds the loaded config, and decides when to load it again.
import type { Files } from '../../files/files.js';
import type { MonitorOptions } from '../options.js';
import { ToolLists } from '../tools/tool-lists.js';
import type { WatchScope } from './watch-scope.js';
import { ConfigLoader, EMPTY_CONFIG, type LoadedConfig } from './loader.js';

/** A command can come or go on the PATH without any watched file changing, so the config is also loaded on a timer. */
const RELOAD_MS = 300_000;
/** The same while a command or an entry is missing, since the user is probably putting that right. */
const RELOAD_WHILE_MISSING_MS = 10_000;
/** A huge file that a client keeps rewriting gets at most this share of our time, beyond a free allowance for each load. */
const MAX_LOADING_SHARE = 0.2;
const FREE_LOAD_MS = 100;

export class ConfigWatcher {
  readonly #now: () => number;
  readonly #files: Files;
  readonly #lists: ToolLists;
  readonly #loader: ConfigLoader;
  #config = EMPTY_CONFIG;
  #lastLoad = { at: Number.NEGATIVE_INFINITY, tookMs: 0, scopeKey: '' };
  #filesChanged = false;

  constructor(options: MonitorOptions, files: Files, signal: AbortSignal) {
    this.#now = options.host.now;
    this.#files = files;
    this.#lists = new ToolLists(options, files, signal);
    this.#loader = new ConfigLoader(options, files, this.#lists);
  }

  get config(): LoadedConfig {
    return this.#config;
  }

  /** Loads the config if that is due, or with `force`. Resolves to whether it did. */
  async refresh(scope: WatchScope, isRunning: (serverId: string) => boolean, force: boolean): Promise<boolean> {
    const startedAt = this.#now();
    if (this.#files.changed() || this.#lists.takeLateArrival()) this.#filesChanged = true;
    if (!force && scope.key === this.#lastLoad.scopeKey && !this.#isDue(startedAt)) return false;
    this.#config = await this.#loader.load(scope, isRunning);
    this.#lastLoad = { at: this.#now(), tookMs: this.#now() - startedAt, scopeKey: scope.key };
    this.#filesChanged = false;
    return true;
  }

  #isDue(now: number): boolean {
    const age = Math.abs(now - this.#lastLoad.at);
    if (this.#filesChanged && age * MAX_LOADING_SHARE >= this.#lastLoad.tookMs - FREE_LOAD_MS) return true;
    const missing = this.#config.configuredServers.some(
      (server) => server.missingCommand ?? server.missingWrapper ?? server.removedEntry,
    );
    return age >= (missing ? RELOAD_WHILE_MISSING_MS : RELOAD_MS);
  }
}
