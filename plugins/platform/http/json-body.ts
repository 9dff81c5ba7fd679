import type { IncomingMessage } from 'node:http'
import readBody from 'raw-body'
import { BackchannelError, getErrorMessage } from '../../../kernel/index.ts'
import { decodeStrictUtf8 } from '../../lib/text.ts'

const MAX_BODY_BYTES = 8 * 1024 * 1024
const MAX_DEPTH = 64
const MAX_VALUE_COUNT = 500_000

export async function readJson(request: IncomingMessage, maxBytes = MAX_BODY_BYTES): Promise<unknown> {
  const length = request.headers['content-length']
  const bytes = await readBody(request, { limit: maxBytes, length }).catch((error: { status?: number }) => {
    // Drain the body; otherwise a client that is still sending never reads the error response.
    request.resume()
    const limit = maxBytes < 2 ** 20 ? `${maxBytes} bytes` : `${maxBytes / 2 ** 20} MiB`
    throw error.status === 413
      ? new BackchannelError('too_large', 'request_too_large', `The request is larger than the limit of ${limit}.`)
      : new BackchannelError('invalid', 'invalid_json', 'The request body is incomplete.')
  })
  if (bytes.length === 0) return undefined
  const exceededLimit = findExceededLimit(bytes)
  if (exceededLimit === 'depth') {
    const message = `The JSON nests deeper than the limit of ${MAX_DEPTH} levels.`
    throw new BackchannelError('invalid', 'json_too_deep', message)
  }
  if (exceededLimit) {
    const message = `The JSON contains more than the limit of ${MAX_VALUE_COUNT.toLocaleString('en')} values.`
    throw new BackchannelError('too_large', 'request_too_large', message)
  }
  try {
    return JSON.parse(decodeStrictUtf8(bytes))
  } catch (error) {
    throw new BackchannelError('invalid', 'invalid_json', `The request is not valid JSON: ${getErrorMessage(error)}`)
  }
}

const QUOTE = '"'.charCodeAt(0)
const BACKSLASH = '\\'.charCodeAt(0)
const COMMA = ','.charCodeAt(0)
const OPEN_ARRAY = '['.charCodeAt(0)
const CLOSE_ARRAY = ']'.charCodeAt(0)
const OPEN_OBJECT = '{'.charCodeAt(0)
const CLOSE_OBJECT = '}'.charCodeAt(0)

/**
 * Scans `json` before it is parsed, because millions of arrays are slow to allocate and use 20 times their size in
 * memory.
 */
export function findExceededLimit(json: Uint8Array): 'depth' | 'values' | undefined {
  let depth = 0
  let valueCount = 0
  let inString = false
  for (let index = 0; index < json.length; index++) {
    const byte = json[index]
    if (byte === QUOTE) inString = !inString
    else if (inString) index += byte === BACKSLASH ? 1 : 0
    else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) depth--
    else if (byte === COMMA || byte === OPEN_ARRAY || byte === OPEN_OBJECT) {
      if (byte !== COMMA && ++depth > MAX_DEPTH) return 'depth'
      if (++valueCount > MAX_VALUE_COUNT) return 'values'
    }
  }
  return undefined
}
