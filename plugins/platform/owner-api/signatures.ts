import { createHmac, timingSafeEqual } from 'node:crypto'
import type { OwnerApi } from '../../contracts/index.ts'

const SIGNATURE_LENGTH = 32
const MARKER_LENGTH = 12
const DEVICE_SIGNATURE = /^(\w+)_([\da-f]{32})$/

export interface Signer extends Pick<OwnerApi, 'sign' | 'verifySignature' | 'signUrl'> {
  /** Returns for whom `signature` was made, or `undefined` if it is not a URL signature of `subject`. */
  verifyUrlSignature(subject: string, signature: string): { deviceId?: string } | undefined
  /** Replaces each URL signature in `json` with one that is bound to `deviceId`, and masks the owner token. */
  rewriteForDevice(json: string, deviceId: string): string
}

/**
 * An event is serialized once for all clients, so its URLs are signed for the owner token. Those signatures start with
 * a marker, by which they are found and replaced on output to a device. A device cannot derive the original from its own.
 */
export function createSigner(getToken: () => string): Signer {
  let cachedMarker = { token: '', value: '' }

  const sign = (subject: string): string =>
    createHmac('sha256', getToken()).update(subject).digest('hex').slice(0, SIGNATURE_LENGTH)
  const verifySignature = (subject: string, signature: string): boolean =>
    /^[\da-f]{32}$/.test(signature) && timingSafeEqual(Buffer.from(signature), Buffer.from(sign(subject)))

  function getMarker(): string {
    const token = getToken()
    if (cachedMarker.token !== token) cachedMarker = { token, value: sign('url-marker').slice(0, MARKER_LENGTH) }
    return cachedMarker.value
  }

  const buildUrlSubject = (subject: string): string => `url ${subject}`
  const buildDeviceSubject = (deviceId: string, signature: string): string => `device-url ${deviceId} ${signature}`

  return {
    sign,
    verifySignature,
    signUrl: (subject) => getMarker() + sign(buildUrlSubject(subject)),

    verifyUrlSignature(subject, signature) {
      const [, deviceId, deviceSignature = ''] = DEVICE_SIGNATURE.exec(signature) ?? []
      const isValid = deviceId
        ? verifySignature(buildDeviceSubject(deviceId, sign(buildUrlSubject(subject))), deviceSignature)
        : signature.startsWith(getMarker()) && verifySignature(buildUrlSubject(subject), signature.slice(MARKER_LENGTH))
      return isValid ? { deviceId } : undefined
    },

    rewriteForDevice: (json, deviceId) =>
      json
        // A setting or a message may contain a pasted private link.
        .replaceAll(getToken(), '[hidden]')
        .replaceAll(
          new RegExp(`${getMarker()}([\\da-f]{${SIGNATURE_LENGTH}})`, 'g'),
          (_, signature: string) => `${deviceId}_${sign(buildDeviceSubject(deviceId, signature))}`,
        ),
  }
}
