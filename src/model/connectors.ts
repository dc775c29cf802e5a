/** For wherever a user may be looking for a server that no file on this machine has. */
export const CONNECTORS_NOT_READ =
  'Connectors from claude.ai are kept in your account, so mcptether does not read them.';
