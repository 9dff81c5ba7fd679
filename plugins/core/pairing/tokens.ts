import { hash, randomBytes } from 'node:crypto'
import type { Db } from '../../contracts/index.ts'

/** Hexadecimal, since a chat window would read `_` or `-` in a pasted secret as formatting. */
export const generateSecret = (): string => randomBytes(16).toString('hex')
export const hashSecret = (secret: string): Buffer => hash('sha256', secret.trim(), 'buffer')

export interface Token {
  chatId: string
  isUsed: 0 | 1
  /** Whether using the token resumes a stopped chat. 0 if the token was issued before the Stop. */
  liftsStop: 0 | 1
}

export type TokenStore = ReturnType<typeof openTokenStore>

export function openTokenStore(db: Db) {
  const replaceToken = db.prepare('REPLACE INTO pairing_tokens (chatId, digest) VALUES (?, ?)')
  const selectByDigest = db.prepare<Token>('SELECT chatId, isUsed, liftsStop FROM pairing_tokens WHERE digest = ?')
  const selectUnusedId = db.prepare<{ id: string }>(
    'SELECT hex(substr(digest, 1, 8)) AS id FROM pairing_tokens WHERE chatId = ? AND NOT isUsed',
  )
  const updateIsUsed = db.prepare('UPDATE pairing_tokens SET isUsed = 1 WHERE chatId = ?')
  const clearLiftsStop = db.prepare('UPDATE pairing_tokens SET liftsStop = 0 WHERE chatId = ?')
  const deleteToken = db.prepare('DELETE FROM pairing_tokens WHERE chatId = ?')

  return {
    issue(chatId: string): string {
      const token = generateSecret()
      replaceToken.run(chatId, hashSecret(token))
      return token
    },
    find: (token: string): Token | undefined => selectByDigest.get(hashSecret(token)),
    getUnusedId: (chatId: string): string | undefined => selectUnusedId.get(chatId)?.id,
    markUsed: (chatId: string): void => void updateIsUsed.run(chatId),
    recordStop: (chatId: string): void => void clearLiftsStop.run(chatId),
    remove: (chatId: string): void => void deleteToken.run(chatId),
  }
}
