import type { RegisteredServer } from '../../clients/discovery.js';
import { createMasker } from '../../model/mask.js';

const MAX_OLD_SECRETS = 200;

/**
 * Keeps masking the secrets that a server's entries had before an edit. An instance that started earlier still has the
 * old token, and may print it to its stderr or its client's log.
 */
export function withOldSecrets(server: RegisteredServer, before: RegisteredServer | undefined): RegisteredServer {
  const old = [...(before?.secrets ?? [])].filter((secret) => !server.secrets.has(secret));
  if (old.length === 0) return server;
  const secrets = new Set([...old.slice(-MAX_OLD_SECRETS), ...server.secrets]);
  return { ...server, secrets, masker: createMasker(secrets) };
}
