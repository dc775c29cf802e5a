// What an HTTP status means for the client that a probe stands in for.
import type { HttpBehaviour } from '../model/probe-facts.js';
import { isSecretName } from '../model/mask.js';
import { parseJson, valueAt } from '../model/record.js';
import { HttpStatusError, quote } from './failure.js';

/** A request that was refused. `headers` are those that were sent. */
type Refused = { readonly url: URL; readonly headers: Headers; readonly response: Response };

/** The header with which the entry tried to authenticate. */
function credentialHeader({ headers, response }: Refused): string | undefined {
  if (headers.has('authorization')) return 'Authorization';
  // A gateway's key may have been accepted, and the server behind it still want a login.
  if (response.headers.has('www-authenticate')) return undefined;
  return [...headers.keys()].find((name) => !name.startsWith('mcp-') && isSecretName(name));
}

async function reasonOf(response: Response): Promise<string> {
  const body = await response.text().catch(() => '');
  const message = valueAt(parseJson(body), 'error', 'message') ?? body.trim().split('\n')[0];
  const isText = typeof message === 'string' && message !== '' && !message.startsWith('<');
  return isText ? quote(message) : response.statusText;
}

export async function statusErrorOf(
  refused: Refused,
  { logsInOn = [401, 403] }: HttpBehaviour,
): Promise<HttpStatusError> {
  const { url, headers, response } = refused;
  const { status } = response;
  const reason = await reasonOf(response);
  if (status === 401 || status === 403) {
    const header = credentialHeader(refused);
    if (header) {
      const isEmpty = /^(?:Bearer)?$/i.test(headers.get(header) ?? '');
      // The server's reason is left out, since it may repeat part of the token.
      return new HttpStatusError(
        status,
        `it rejects the entry's ${header} header${isEmpty ? ', which has no token in it' : ''}`,
        'token',
      );
    }
    if (logsInOn.includes(status) || response.headers.has('www-authenticate'))
      return new HttpStatusError(status, '', 'login');
  }
  const inSession = headers.has('mcp-session-id') || /[?&]session_?id=/i.test(url.search);
  return new HttpStatusError(status, status === 404 && inSession ? 'session not found' : reason);
}
