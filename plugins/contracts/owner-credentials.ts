import { collection, event, findInvalidField, hook } from '../../kernel/index.ts'

/** Issues tokens that the owner listener accepts besides the owner token. Each token belongs to one device. */
export interface CredentialProvider {
  name: string
  /** Returns the id of the device that has `token`, if any. An id is unique across providers, and matches `\w+`. */
  authenticate(token: string): string | undefined
  hasDevice(deviceId: string): boolean
}

export const CredentialProviders = collection<CredentialProvider>('owner-api.credential-providers@1', 'name', (item) =>
  findInvalidField(item, { name: 'string', authenticate: 'function', hasDevice: 'function' }),
)

/** A provider calls it in the transaction that deletes a device, and `OwnerApi.disconnectDevice` after the commit. */
export const DeviceRevoked = hook<{ deviceId: string }>('owner-api.device-revoked@1')

/** The running service has replaced the owner token, so every signature has changed. Providers revoke all devices. */
export const OwnerTokenRotated = event<Record<string, never>>('owner-api.token-rotated@1')
