/** Why a repair is not made, as sentences for a person. It holds no value from a config. */
export class RefusalError extends Error {}
