/**
 * Thrown when a repair would be unsafe or is not allowed. The user reads the message, so it must quote no value from a
 * config.
 */
export class RefusalError extends Error {}
