// Parsers for the values of flags. Each throws an error that says what is valid.
import type { ListenAddress } from '../../reports/metrics-server.js';
import { CLIENT_IDS, type ClientId } from '../../model/client.js';

const DAY_SECONDS = 86_400;

export function text(value: string): string {
  return value;
}

export function oneOf<Choice extends string>(choices: readonly Choice[]): (value: string) => Choice {
  return (value) => {
    const choice = choices.find((one) => one === value);
    if (choice === undefined) throw new Error(`Give one of ${choices.join(', ')}.`);
    return choice;
  };
}

export function repeatable(value: string, previous: readonly string[] = []): string[] {
  return [...previous, value];
}

export function clientIds(value: string, previous: readonly ClientId[] = []): ClientId[] {
  const id = CLIENT_IDS.find((one) => one === value);
  if (!id) throw new Error(`The clients are ${CLIENT_IDS.join(', ')}.`);
  return [...previous, id];
}

export function seconds(value: string): number {
  if (!(Number(value) > 0 && Number(value) <= DAY_SECONDS))
    throw new Error('Give a number of seconds, above 0 and up to a day.');
  return Number(value);
}

export function pid(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new Error('Give a process id.');
  return Number(value);
}

/** The default host is loopback, because the metrics name this machine's projects and servers. */
export function address(value: string): ListenAddress {
  const [, bracketed, named, port] = /^(?:(?:\[(.+)\]|([^:]*)):)?(\d{1,5})$/.exec(value) ?? [];
  if (!(Number(port) <= 65_535)) throw new Error('Give PORT or HOST:PORT, such as 9464 or 0.0.0.0:9464.');
  return { host: bracketed ?? (named || '127.0.0.1'), port: Number(port) };
}
