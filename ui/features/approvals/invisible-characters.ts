// Replaces characters that would hide or reorder text with their code points, such as ⟨U+202E⟩.

/** Controls, format characters, lone surrogates, fillers and blanks, other than tab, line feed and space. */
const INVISIBLE_CHARACTER = /[[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]--[\t\n ]]/gv
/** Captures the sequences in which such a character is ordinary: an emoji, and a CRLF line ending. */
const INVISIBLE_CHARACTER_IN_TEXT = new RegExp(
  String.raw`(\r\n|(?=\p{Extended_Pictographic}|[#*\d]\uFE0F)\p{RGI_Emoji})|${INVISIBLE_CHARACTER.source}`,
  'gv',
)

const formatCodePoint = (character: string): string =>
  `⟨U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')}⟩`

/** For a command or a path, where every character is significant. */
export const escapeCommand = (command: string): string => command.replaceAll(INVISIBLE_CHARACTER, formatCodePoint)

/** For prose and file content. Emoji and CRLF line endings are kept. */
export const escapeText = (text: string): string =>
  text.replaceAll(
    INVISIBLE_CHARACTER_IN_TEXT,
    (match, ordinarySequence?: string) => ordinarySequence ?? formatCodePoint(match),
  )
