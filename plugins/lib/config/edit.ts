import { accessSync, constants, existsSync, mkdirSync, realpathSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { applyEdits, findNodeAtLocation, modify, parseTree } from 'jsonc-parser'
import {
  BackchannelError,
  getErrorMessage,
  formatValidationError,
  type ConfigValidator,
} from '../../../kernel/index.ts'
import { writeFileAtomically } from '../atomic-write.ts'
import { checkConfig } from './check.ts'
import { createConfigError, locateKey, MAX_CONFIG_BYTES, parseConfig, readTextFile } from './file.ts'
import { applyListEdit, type ListEdit } from './list-items.ts'

/** Sets the key at `path` to `value`, or removes it if `value` is undefined. The rest of `file` is preserved. */
export function editConfig(
  file: string,
  schema: object,
  path: string[],
  value: unknown,
  validators: readonly ConfigValidator[] = [],
): void {
  rewriteConfig(file, schema, validators, (text) =>
    value === undefined ? removeKey(text, path) : setKey(text, path, value),
  )
}

/** Adds or removes items of the array at `path`, keeping its other items and comments. */
export function editConfigList(
  file: string,
  schema: object,
  path: string[],
  edit: ListEdit,
  validators: readonly ConfigValidator[] = [],
): void {
  rewriteConfig(file, schema, validators, (text) => {
    const editedText = applyListEdit(text, path, edit)
    if (editedText !== undefined) return editedText
    return 'add' in edit ? setKey(text, path, [...new Set(edit.add)]) : text
  })
}

/** Leaves `file` unchanged if the result of `transform` is invalid or adds a reference that cannot be resolved. */
function rewriteConfig(
  file: string,
  schema: object,
  validators: readonly ConfigValidator[],
  transform: (text: string) => string,
): void {
  if (isReadOnly(file))
    throw new BackchannelError('forbidden', 'config_not_writable', `Cannot save ${file}: it is read-only.`)
  const text = readTextFile(file)
  if (text.includes('\uFFFD'))
    throw createConfigError(file, 'contains invalid UTF-8 that saving would corrupt; save it as UTF-8 first')
  const checkBeforeEdit = checkConfig(file, parseConfig(file, text), schema, validators)
  const editedText = transform(text)
  if (Buffer.byteLength(editedText) > MAX_CONFIG_BYTES)
    throw createConfigError(file, 'would be larger than the limit of 1 MiB')
  const checkAfterEdit = checkConfig(file, parseConfig(file, editedText), schema, validators)
  const knownErrors = new Set(checkBeforeEdit.referenceErrors.map((error) => error.text))
  const validationError =
    checkAfterEdit.error ?? checkAfterEdit.referenceErrors.find((error) => !knownErrors.has(error.text))
  if (validationError) {
    // Only an error that the file on disk has too can be cited by its line.
    const isInFile = isDeepStrictEqual(validationError, checkBeforeEdit.error)
    throw createConfigError(
      isInFile ? locateKey(file, text, validationError.path) : 'Not saved',
      formatValidationError(validationError, 'the file'),
    )
  }
  try {
    replaceFile(file, editedText)
  } catch (error) {
    throw new BackchannelError('forbidden', 'config_not_writable', `Cannot save ${file}: ${getErrorMessage(error)}`)
  }
}

/** Also checks the mode, because root passes every access check, and the directory, which the atomic write needs. */
export function isReadOnly(file: string): boolean {
  if (!existsSync(file)) return false
  try {
    for (const path of [file, dirname(realpathSync(file))]) accessSync(path, constants.W_OK)
    return (statSync(file).mode & 0o222) === 0
  } catch {
    return true
  }
}

function setKey(text: string, path: string[], value: unknown): string {
  const root = parseTree(text) ? text : `${text}${text.trim() && '\n'}{}\n`
  const formattingOptions = { insertSpaces: !/^\t/m.test(text), tabSize: /^ +(?=")/m.exec(text)?.[0].length ?? 2 }
  try {
    // Insert a new key first: appending it would separate the last value from its trailing comment.
    return applyEdits(root, modify(root, path, value, { formattingOptions, getInsertionIndex: () => 0 }))
  } catch {
    throw new BackchannelError('invalid', 'invalid_config', `${path.join('.')}: its parent is not an object`)
  }
}

/** jsonc-parser's `modify` would also delete the comments adjacent to the key. */
function removeKey(text: string, path: string[]): string {
  const root = parseTree(text)
  const property = root && findNodeAtLocation(root, path)?.parent
  if (!property) return text
  const precedingText = text.slice(0, property.offset)
  const followingText = text.slice(property.offset + property.length).replace(/^\s*,/, '')
  return (
    (/^[ \t]*\r?\n/.test(followingText) ? precedingText.replace(/\r?\n[ \t]*$/, '') : precedingText) + followingText
  )
}

/** Writes atomically, so that a crash leaves no partial file. Preserves a symlink at `file`, and the file mode. */
function replaceFile(file: string, text: string): void {
  const exists = existsSync(file)
  const target = exists ? realpathSync(file) : file
  mkdirSync(dirname(target), { recursive: true, mode: 0o700 })
  writeFileAtomically(target, text, exists ? statSync(target).mode : undefined)
}
