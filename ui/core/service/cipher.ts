// Not `crypto.subtle`, which a page served over plain HTTP does not have.
import { fromBase64, toBase64 } from '@exodus/bytes/base64.js'
import { xchacha20poly1305 } from '@noble/ciphers/chacha.js'
import { bytesToUtf8, hexToBytes, managedNonce, utf8ToBytes } from '@noble/ciphers/utils.js'

const createCipher = (hexKey: string) => managedNonce(xchacha20poly1305)(hexToBytes(hexKey))

export function encryptJson(hexKey: string, value: unknown): string {
  return toBase64(createCipher(hexKey).encrypt(utf8ToBytes(JSON.stringify(value))))
}

/** Returns undefined if `ciphertext` was encrypted with another key. */
export function decryptJson<Value>(hexKey: string, ciphertext: string): Value | undefined {
  try {
    return JSON.parse(bytesToUtf8(createCipher(hexKey).decrypt(fromBase64(ciphertext))))
  } catch {
    return undefined
  }
}
