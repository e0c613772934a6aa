/** What a reader worker does for a pack. */
export const PACK_TASKS = {};
