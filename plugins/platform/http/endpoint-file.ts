import { randomBytes } from 'node:crypto'
import { existsSync, readFileSync } from 'node:fs'
import { BackchannelError, getErrorMessage } from '../../../kernel/index.ts'
import type { Endpoint } from '../../contracts/index.ts'
import { writeFileAtomically } from '../../lib/atomic-write.ts'

export const generateToken = (): string => randomBytes(32).toString('base64url')

/**
 * Reuses the token in `file`, so that saved links and agent settings stay valid. Generates one if `file` does not
 * exist.
 */
export function readOrGenerateToken(file: string): string {
  if (!existsSync(file)) return generateToken()
  try {
    const { token } = JSON.parse(readFileSync(file, 'utf8')) as Endpoint
    if (/^[\w-]{32,}$/.test(token)) return token
  } catch {
    // The parser's message could quote the token.
  }
  const message = `${file} does not contain a valid token. Delete it, and a new token is generated at the next start.`
  throw new BackchannelError('unavailable', 'invalid_token_file', message)
}

export function writeEndpointFile(file: string, endpoint: Endpoint): void {
  try {
    writeFileAtomically(file, `${JSON.stringify({ ...endpoint, pid: process.pid })}\n`)
  } catch (error) {
    const message = `Cannot write ${file}: ${getErrorMessage(error)}. Check that its disk has free space and that the directory is writable.`
    throw new BackchannelError('unavailable', 'storage_unavailable', message)
  }
}
