import * as z from 'zod/mini';

/** Entries are named by `ProbeTarget.program`, a digest, so that no command line is stored. */
export const permissionSchema = z.object({
  version: z.literal(1),
  /** The user agreed to probes beside a running instance, for every server or for these. */
  allowAll: z.boolean(),
  allowed: z.array(z.string()),
  /** A probe of these once ended an agent's instance. */
  harmed: z.array(z.string()),
});

export type StoredPermissions = Readonly<z.infer<typeof permissionSchema>>;
