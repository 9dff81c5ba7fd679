// Edits another program's JSON settings file, preserving its other keys, comments and formatting.
import { lstatSync, mkdirSync, readFileSync, realpathSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import { applyEdits, findNodeAtLocation, getNodeValue, modify, parseTree } from 'jsonc-parser'
import type { Edit, Node, ParseError } from 'jsonc-parser'
import { BackchannelError, getErrorMessage } from '../../kernel/index.ts'
import { writeFileAtomically } from './atomic-write.ts'
import { decodeText } from './text.ts'

// Not jsonc-parser's type: this one is published, and that package is bundled.
type JsonPath = (string | number)[]

export interface SettingsFile {
  get(...path: JsonPath): unknown
  /** Returns `[]` if the value at `path` is missing or not an array. */
  getArray(...path: JsonPath): unknown[]
  /** A `path` that ends in -1 appends to an array. A `value` of `undefined` removes the key or item. */
  set(path: JsonPath, value: unknown): void
  /** Writes the file if an edit has changed its text. */
  save(): void
}

const getEndOffset = ({ offset, length }: Node): number => offset + length
const createDeletion = (start: number, end: number): Edit => ({ offset: start, length: end - start, content: '' })

/** Replaces `modify`, which corrupts a single-line array when it removes the last item, and leaves a lone trailing comma. */
function createRemovalEdit(valueNode: Node): Edit {
  const node = valueNode.parent!.type === 'property' ? valueNode.parent! : valueNode
  const parent = node.parent!
  const siblings = parent.children!
  const index = siblings.indexOf(node)
  const nextSibling = siblings[index + 1]
  if (nextSibling) return createDeletion(node.offset, nextSibling.offset)
  const previousSibling = siblings[index - 1]
  if (previousSibling) return createDeletion(getEndOffset(previousSibling), getEndOffset(node))
  return createDeletion(parent.offset + 1, getEndOffset(parent) - 1)
}

export function openSettingsFile(file: string): SettingsFile {
  const createError = (reason: string): BackchannelError =>
    new BackchannelError('invalid', 'invalid_client_settings', `${file} ${reason}. Fix that, then try again.`)

  function wrapErrors<T>(reason: string, operation: () => T): T {
    try {
      return operation()
    } catch (error) {
      throw createError(`${reason} (${getErrorMessage(error)})`)
    }
  }

  const fileExists = !!wrapErrors('cannot be read', () => lstatSync(file, { throwIfNoEntry: false }))
  const content = fileExists ? wrapErrors('cannot be read', () => decodeText(readFileSync(file))) : ''
  const initialText = content.trim() ? content : '{}\n'
  let text = initialText
  const errors: ParseError[] = []
  let root = parseTree(text, errors, { allowTrailingComma: true })
  if (errors[0]) throw createError(`is not valid JSON at line ${text.slice(0, errors[0].offset).split('\n').length}`)
  if (root?.type !== 'object') throw createError('does not contain a JSON object')
  const formattingOptions = { insertSpaces: !/^\t/m.test(text), tabSize: /^ +(?=")/m.exec(text)?.[0].length ?? 2 }

  function getValue(...path: JsonPath): unknown {
    const node = findNodeAtLocation(root!, path)
    return node && structuredClone(getNodeValue(node))
  }

  /** Atomic, since the program may read the file at any time. A symlink is followed, not replaced. */
  function writeFile(): void {
    const target = fileExists ? realpathSync(file) : file
    mkdirSync(dirname(target), { recursive: true })
    writeFileAtomically(target, text, fileExists ? statSync(target).mode : 0o600)
  }

  return {
    get: getValue,
    getArray(...path) {
      const value = getValue(...path)
      return Array.isArray(value) ? value : []
    },
    set(path, value) {
      if (text.includes('\uFFFD')) throw createError('is not encoded as UTF-8')
      if (JSON.stringify(getValue(...path)) === JSON.stringify(value)) return
      const dottedPath = path.filter((segment) => segment !== -1).join('.')
      const edits =
        value === undefined
          ? [createRemovalEdit(findNodeAtLocation(root!, path)!)]
          : wrapErrors(`has an unexpected type at ${dottedPath}`, () =>
              modify(text, path, value, { formattingOptions }),
            )
      text = applyEdits(text, edits)
      root = parseTree(text)
    },
    save() {
      if (text !== initialText) wrapErrors('cannot be saved', writeFile)
    },
  }
}
