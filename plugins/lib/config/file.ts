import { readFileSync, statSync } from 'node:fs'
import {
  findNodeAtLocation,
  getNodeValue,
  parseTree,
  printParseErrorCode,
  stripComments,
  type Node,
  type ParseError,
} from 'jsonc-parser'
import { BackchannelError, findValidationError, formatValidationError } from '../../../kernel/index.ts'
import { decodeText } from '../text.ts'

export const MAX_CONFIG_BYTES = 1024 * 1024
const OBJECT_SCHEMA = { type: 'object' }

export type ConfigValues = Record<string, unknown>

export const createConfigError = (location: string, text: string): BackchannelError =>
  new BackchannelError('invalid', 'invalid_config', `${location}: ${text}`)

const formatLocation = (file: string, text: string, offset = 0): string =>
  `${file}:${text.slice(0, offset).split(/\r\n?|\n/).length}`

/** Whether `text` has only whitespace and comments. */
export const isBlank = (text: string): boolean => stripComments(text).trim() === ''

/** Returns `file:line` for the key at `path`, or for its parent if the key is absent. */
export function locateKey(file: string, text: string, path: string[]): string {
  const root = parseTree(text)
  const segments = path.map((segment) => (/^\d+$/.test(segment) ? Number(segment) : segment))
  const node = root && (findNodeAtLocation(root, segments) ?? findNodeAtLocation(root, segments.slice(0, -1)))
  return formatLocation(file, text, node?.offset)
}

/** Returns the values without defaults or resolved references. A syntax error cites `file` and the line. */
export function parseConfig(file: string, text: string): ConfigValues {
  const formatOffset = (offset: number): string => formatLocation(file, text, offset)

  const errors: ParseError[] = []
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true })
  if (errors[0]) {
    const description = printParseErrorCode(errors[0].error).replaceAll(/\B[A-Z]/g, ' $&')
    const hint = /['‘’“”„]/.test(text.charAt(errors[0].offset)) ? '; use plain double quotes' : ''
    throw createConfigError(formatOffset(errors[0].offset), `not valid JSON: ${description.toLowerCase()}${hint}`)
  }
  for (const [node, message] of root ? findLossyNodes(root) : [])
    throw createConfigError(formatOffset(node.offset), message)

  const values = root ? structuredClone(getNodeValue(root)) : {}
  const validationError = root?.type !== 'object' && findValidationError(OBJECT_SCHEMA, values)
  if (validationError)
    throw createConfigError(formatOffset(root!.offset), formatValidationError(validationError, 'the file'))
  return values
}

/** The values in `file`, without defaults and with references as written. */
export const readRawConfig = (file: string): ConfigValues => parseConfig(file, readTextFile(file))

export function readTextFile(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false })
  if (!stats) return ''
  if (!stats.isFile()) throw createConfigError(file, 'is not a file')
  if (stats.size > MAX_CONFIG_BYTES) throw createConfigError(file, 'is larger than the limit of 1 MiB')
  return decodeText(readFileSync(file))
}

/** Yields duplicate keys and undecodable strings, which a JSON parser would accept with silent data loss. */
function* findLossyNodes(node: Node): Generator<[Node, string]> {
  if (node.type === 'string' && node.value.includes('\uFFFD'))
    yield [node, 'invalid character encoding; save the file as UTF-8']
  const keys = new Set<string>()
  for (const child of node.children ?? []) {
    if (child.type === 'property') {
      const key: string = child.children?.[0]?.value
      if (keys.has(key)) yield [child, `duplicate key "${key}"; remove one`]
      keys.add(key)
    }
    yield* findLossyNodes(child)
  }
}
