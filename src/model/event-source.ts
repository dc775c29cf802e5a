/** Apart from the snapshot's schema, so that reading the history does not build that. */
export const EVENT_SOURCES = ['process', 'probe', 'client-log', 'wrapper', 'monitor'] as const;
