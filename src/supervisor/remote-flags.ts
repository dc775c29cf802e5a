import type { RemoteSource } from '../model/launch.js';

export const REMOTE_FLAGS: Readonly<Record<string, { readonly label: string; readonly help: string }>> = {
  '--url': { label: 'URL', help: 'a remote server, over Streamable HTTP or legacy SSE' },
  '--header-env': { label: 'NAME=VARIABLE', help: "send a header with that variable's value (repeatable)" },
  '--header-command': {
    label: 'COMMAND',
    help: 'prints a JSON object of headers; runs again after a 401 or 403',
  },
};

export type RemoteFlag = { readonly flag: string; readonly value: string };

const HEADER_AND_VARIABLE = /^([\w!#$%&'*+.^`|~-]+)=([A-Za-z_]\w*)$/;

/** The server that the flags describe, or what is wrong with them. No value is quoted: a mistaken one may be a secret. */
export function readRemoteFlags(flags: readonly RemoteFlag[]): RemoteSource | string {
  const valuesOf = (name: string): string[] => flags.filter(({ flag }) => flag === name).map(({ value }) => value);
  const repeated = ['--url', '--header-command'].find((name) => valuesOf(name).length > 1);
  if (repeated) return `${repeated} can be given only once.`;
  const [url] = valuesOf('--url');
  if (url === undefined) return `${flags[0]?.flag} needs --url.`;
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) return '--url takes an http:// or https:// address.';
  const headerEnv: Record<string, string> = {};
  for (const value of valuesOf('--header-env')) {
    const [, header, variable] = HEADER_AND_VARIABLE.exec(value) ?? [];
    if (!header || !variable)
      return '--header-env takes a header and the name of a variable, as in Authorization=DOCS_AUTH, and never the value itself.';
    headerEnv[header] = variable;
  }
  return { url, headerEnv, headerCommand: valuesOf('--header-command')[0] };
}
