// Masks secrets in what another program prints.
import { hasReference } from './config/references.ts'

const MASK = '[hidden]'
/** Any part of a secret with this length is masked, so one that a program truncates or wraps is still found. */
const WINDOW_LENGTH = 16
/** Masking a shorter value would garble every message. */
const MIN_SECRET_LENGTH = 4

/** The values that replaced each `${env:…}` and `${file:…}` of `written` to give `resolved`. */
export function listReferencedValues(written: unknown, resolved: unknown): string[] {
  if (!hasReference(written)) return []
  if (typeof written !== 'string') {
    return Object.entries(written as object).flatMap(([key, value]) =>
      listReferencedValues(value, Object(resolved)[key]),
    )
  }
  if (resolved === written) return []
  const literals = written.split(/\$\{(?:env|file):[^}]+\}/).map((literal) => RegExp.escape(literal))
  return new RegExp(`^${literals.join('(.*?)')}$`, 's').exec(String(resolved))?.slice(1) ?? []
}

function listWindows(secret: string): string[] {
  const windowCount = Math.max(1, secret.length - WINDOW_LENGTH + 1)
  return Array.from({ length: windowCount }, (_, index) => secret.slice(index, index + WINDOW_LENGTH))
}

/** The forms in which a log may quote `secret`. */
const listEncodings = (secret: string): string[] => [
  secret,
  JSON.stringify(secret).slice(1, -1),
  encodeURIComponent(secret.toWellFormed()),
]

/** Replaces each occurrence of a secret in `text`, whole or in part. Mask before you truncate. */
export function maskSecrets(text: string, secrets: string[]): string {
  const longSecrets = secrets.filter(({ length }) => length >= MIN_SECRET_LENGTH)
  const isMasked = new Uint8Array(text.length)
  for (const window of new Set(longSecrets.flatMap(listEncodings).flatMap(listWindows))) {
    for (let index = text.indexOf(window); index >= 0; index = text.indexOf(window, index + 1)) {
      isMasked.fill(1, index, index + window.length)
    }
  }
  let maskedText = ''
  let endIndex = 0
  for (let startIndex = isMasked.indexOf(1); startIndex >= 0; startIndex = isMasked.indexOf(1, endIndex)) {
    maskedText += text.slice(endIndex, startIndex) + MASK
    endIndex = isMasked.indexOf(0, startIndex)
    if (endIndex < 0) return maskedText
  }
  return maskedText + text.slice(endIndex)
}
