// While the browser is signed out, its drafts, outbox and other stored content are encrypted with a key that only the service has.
import { listStoredKeys, readStored, writeStored } from '../components/local-storage.ts'

const ENCRYPTION_KEY = 'encryption-key'
const ENCRYPTED_PREFIX = 'encrypted:'
/** Every other key counts as content, so a new feature's key is encrypted by default. */
const PLAINTEXT_KEYS = new Set(['token', 'is-signed-out', 'grouping', ENCRYPTION_KEY])

type StoredEntry = [key: string, value: unknown]

const isEncrypted = (key: string): boolean => key.startsWith(ENCRYPTED_PREFIX)
export const hasEncryptedContent = (): boolean => listStoredKeys().some(isEncrypted)

/** Encrypts each content entry, then deletes the encryption key from this browser. */
export async function encryptStoredContent(): Promise<void> {
  const encryptionKey = readStored<string>(ENCRYPTION_KEY)
  if (!encryptionKey) return
  const { encryptJson } = await import('./cipher.ts')
  for (const key of listStoredKeys()) {
    if (PLAINTEXT_KEYS.has(key) || isEncrypted(key)) continue
    const value = readStored(key)
    const ciphertext = encryptJson(encryptionKey, [key, value])
    // The key's name may be content too, such as a project's name. The ciphertext starts with its random nonce.
    moveEntry([key, value], [ENCRYPTED_PREFIX + ciphertext.slice(0, 16), ciphertext])
  }
  writeStored(ENCRYPTION_KEY, undefined)
}

/** Stores `encryptionKey` for the next sign-out, and decrypts the entries of the previous one. */
export async function decryptStoredContent(encryptionKey: string): Promise<void> {
  writeStored(ENCRYPTION_KEY, encryptionKey)
  if (!hasEncryptedContent()) return
  const { decryptJson } = await import('./cipher.ts')
  for (const encryptedKey of listStoredKeys().filter(isEncrypted)) {
    const ciphertext = readStored<string>(encryptedKey) ?? ''
    const entry = decryptJson<StoredEntry>(encryptionKey, ciphertext)
    // An entry of another installation at this origin stays encrypted.
    if (!entry) continue
    const [key, value] = entry
    moveEntry([encryptedKey, ciphertext], [key, mergeValues(key, value, readStored(key))])
  }
}

/** `newerValue` exists if the app was used after a decryption that failed. Both texts of a draft are kept. */
function mergeValues(key: string, olderValue: unknown, newerValue: unknown): unknown {
  const isChangedDraft = key.startsWith('draft:') && newerValue !== undefined && newerValue !== olderValue
  return isChangedDraft ? [olderValue, newerValue].join('\n\n') : (newerValue ?? olderValue)
}

/** Deletes `source` first to free its quota, and restores it if `target` still does not fit. */
function moveEntry(source: StoredEntry, target: StoredEntry): void {
  writeStored(source[0], undefined)
  writeStored(...target)
  if (readStored(target[0]) === undefined) writeStored(...source)
}
