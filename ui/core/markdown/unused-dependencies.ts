// Replaces two of markdown-it's dependencies in the app's bundle, where they would add 17 kB to the first load.
// parse.ts enables neither the entity rule nor markdown-it's own link detection.

/** For `entities`. Still called for a link's destination, which is kept as it was typed. */
export const decodeHTMLStrict = (text: string): string => text

/** For `linkify-it`. Constructed, but never used. */
export const LinkifyIt = Object
