import { SvelteMap } from 'svelte/reactivity'

/** The unsent denial notes by approval id. They outlast their cards, which a change of chat unmounts. */
export const denialNotes = new SvelteMap<string, string>()
