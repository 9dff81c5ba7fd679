export interface FileReference {
  path: string
  line: number
}

export interface FileReferenceMatch extends FileReference {
  /** The offsets of the reference in the searched text. */
  start: number
  end: number
}

const PATH_CHARACTER = String.raw`[\p{L}\p{M}\p{N}_.@+\/\-]`
/** `:12`, `:12:5`, `:12-20`, `#L12` or `#L12-L20`. */
const LINE_SUFFIX = String.raw`(?::|#L)([1-9]\d{0,6})(?:[:\-–]L?\d+)?(?!\w)`
/** The lookbehind starts a match only at the start of a word, which keeps the search linear. */
const REFERENCE = new RegExp(`(?<!${PATH_CHARACTER}|:)(${PATH_CHARACTER}+)${LINE_SUFFIX}`, 'gu')
/** A path may contain brackets here, and spaces after its first directory. */
const WHOLE_REFERENCE = new RegExp(String.raw`^([^\s:\/]*\/[^:\n]+)${LINE_SUFFIX}$`, 'u')
const FILE_NAME = /(?:\.[a-z][a-z\d]*|[A-Z][a-z]+file)$/
const HOST_NAME = /^[^/]*\.(?:com|org|net|io|dev|app|ai|local|localhost|internal)$/

const isFilePath = (path: string): boolean => FILE_NAME.test(path) && !HOST_NAME.test(path)

/** Finds each `path:line` in `text`. If `isInlineCode`, the whole of `text` is tried as one reference first. */
export function findFileReferences(text: string, isInlineCode = false): FileReferenceMatch[] {
  const wholeMatch = isInlineCode ? WHOLE_REFERENCE.exec(text) : null
  return (wholeMatch ? [wholeMatch] : [...text.matchAll(REFERENCE)])
    .map(({ 0: match, 1: path, 2: line, index }) => ({
      path: path!,
      line: Number(line),
      start: index,
      end: index + match.length,
    }))
    .filter(({ path }) => isFilePath(path))
}
