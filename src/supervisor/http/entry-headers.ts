import { validateHeaderName, validateHeaderValue } from 'node:http';
import type { Environment } from '../../model/host.js';
import type { RemoteSource } from '../../model/launch.js';
import { runHeaderCommand } from '../../os/header-command.js';
import { messageOf } from '../../model/text.js';
import { basicLogin } from '../../protocol/proxy.js';
import { noHeaders } from './failures.js';

/** By lower-case name. */
export type HeaderTable = Readonly<Record<string, string>>;

const MAX_SECRETS = 64;

function checked(headers: HeaderTable): HeaderTable {
  const entries = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value.trim()] as const);
  for (const [name, value] of entries) {
    try {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    } catch {
      throw noHeaders(`the header ${name} holds a character that HTTP does not allow`, 'Correct that header.');
    }
  }
  return Object.fromEntries(entries);
}

/** The headers that the entry gives: the login in its URL, then its variables, then its command's output. */
export class EntryHeaders {
  /** Recent values, to be masked. */
  secrets: readonly string[] = [];
  readonly #source: RemoteSource;
  readonly #env: Environment;
  #command: AbortController | undefined;
  #latest: Promise<HeaderTable> | undefined;
  #table: HeaderTable | undefined;

  constructor(source: RemoteSource, env: Environment) {
    this.#source = source;
    this.#env = env;
  }

  /** What to do when the server does not accept them. */
  get remedy(): string {
    const { headerEnv, headerCommand } = this.#source;
    const given = Object.entries(headerEnv).map(([name, variable]) => `the ${name} header (from ${variable})`);
    if (headerCommand !== undefined) return 'The server does not accept the headers that --header-command prints.';
    if (given.length > 0) return `Renew ${given.join(' or ')}, and reconnect in the client.`;
    return "Give it a token with --header-env or --header-command. A server that needs the client's OAuth login cannot be wrapped.";
  }

  current(): Promise<HeaderTable> {
    this.#latest ??= this.#read().catch((error: unknown) => {
      this.#latest = undefined;
      throw error;
    });
    return this.#latest;
  }

  /**
   * Runs the command again, and says whether that gave other headers. Requests that were refused together share one
   * run: a command that spends a refresh token must not race with itself.
   */
  async renew(refused: HeaderTable): Promise<boolean> {
    if (this.#source.headerCommand === undefined) return false;
    if (this.#table === refused) this.#latest = this.#table = undefined;
    return JSON.stringify(await this.current()) !== JSON.stringify(refused);
  }

  /** Ends the command, if it is running. */
  cancel(): void {
    this.#command?.abort();
  }

  async #read(): Promise<HeaderTable> {
    const login = basicLogin(new URL(this.#source.url));
    const table = checked({ ...(login && { authorization: login }), ...this.#fromEnv(), ...(await this.#printed()) });
    this.secrets = [...new Set([...Object.values(table), ...this.secrets])].slice(0, MAX_SECRETS);
    this.#table = table;
    return table;
  }

  #fromEnv(): HeaderTable {
    const entries = Object.entries(this.#source.headerEnv).map(([name, variable]) => {
      const value = this.#env[variable];
      if (value) return [name, value] as const;
      throw noHeaders(`${variable} is not set`, `Set it in the entry's env. It holds the ${name} header.`);
    });
    return Object.fromEntries(entries);
  }

  async #printed(): Promise<HeaderTable> {
    const { headerCommand } = this.#source;
    if (headerCommand === undefined) return {};
    this.#command = new AbortController();
    try {
      return await runHeaderCommand(headerCommand, { env: this.#env, signal: this.#command.signal });
    } catch (error) {
      throw noHeaders(messageOf(error), 'Run it in a terminal. It must print a JSON object of headers.');
    }
  }
}
