import type { Flags } from './flags.js';

export const DEFAULT_FLAGS: Flags = { probe: true, bell: true, timeout: 30, onEventTimeout: 10 };
