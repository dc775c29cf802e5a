/** Patterns for every server, for single servers, or both. */
export type ToolList = {
  readonly all?: readonly string[];
  /** Has no prototype, so any server name can be looked up. */
  readonly byServer: Readonly<Record<string, readonly string[]>>;
};
