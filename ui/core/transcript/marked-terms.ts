import { createContext } from 'svelte'

/** A context function that returns the search terms to highlight in the message `seq`. */
export const [getMarkedTermsLookup, setMarkedTermsLookup] = createContext<(seq?: number) => string[] | undefined>()
