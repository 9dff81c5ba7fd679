import { promisify } from 'node:util'
import { gzip } from 'node:zlib'
import type { HttpContext } from '../../contracts/index.ts'

/** Below this many characters, gzip costs more time than it saves in transfer. */
const MIN_COMPRESSED_LENGTH = 24_000

export async function respondWithJson(http: HttpContext, json: string): Promise<void> {
  const shouldCompress = json.length > MIN_COMPRESSED_LENGTH && http.acceptsEncodings('gzip')
  http.set('Content-Type', 'application/json; charset=utf-8')
  if (shouldCompress) http.set('Content-Encoding', 'gzip')
  http.body = shouldCompress ? await promisify(gzip)(json, { level: 3 }) : json
}
