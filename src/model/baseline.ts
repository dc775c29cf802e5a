import type { Server, Tools } from './snapshot.js';

export type BaselineServer = Pick<Server, 'id' | 'name' | 'client'> & { readonly tools: Pick<Tools, 'offered'> | null };

/** The tools that servers had earlier. A saved snapshot is one too. */
export type Baseline = { readonly servers: readonly BaselineServer[] };
