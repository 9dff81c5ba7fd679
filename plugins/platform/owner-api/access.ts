// Decides who a request or a socket belongs to, and ends those of a revoked device.
import type { EventEmitter } from 'node:events'
import { BackchannelError, type PluginContext } from '../../../kernel/index.ts'
import { CredentialProviders, type HttpContext, type Listener, type OwnerApi } from '../../contracts/index.ts'
import type { Signer } from './signatures.ts'

export interface AccessControl extends Pick<OwnerApi, 'hasDevice' | 'authorizeUrl' | 'disconnectDevice'> {
  /** Returns the device's id, or `undefined` for the owner token. Throws `unauthorized` for any other token. */
  authenticate(token: string): string | undefined
  /** As `authenticate`. A revocation then aborts the request if it is still uploading or streaming. */
  authenticateRequest(http: HttpContext): string | undefined
  /** Resolves with the result of `run`, or rejects with `unauthorized` as soon as the device is revoked. */
  runUntilRevoked(http: HttpContext, deviceId: string, run: () => Promise<unknown>): Promise<unknown>
  /** Calls `abort` if the device is revoked before `connection` emits `close`. */
  trackConnection(deviceId: string, connection: EventEmitter, abort: () => void): void
  disconnectAllDevices(): void
}

/** A browser that is signed out must drop the files that it cached under its signed URLs. */
const clearBrowserCache = (http: HttpContext): void => http.set('Clear-Site-Data', '"cache"')

export function createAccessControl(ctx: PluginContext, listener: Listener, signer: Signer): AccessControl {
  const connections = new Set<{ deviceId: string; abort: () => void }>()

  const hasDevice = (deviceId: string): boolean =>
    ctx.all(CredentialProviders).some((provider) => provider.hasDevice(deviceId))

  function authenticate(token: string): string | undefined {
    try {
      listener.assertToken(token)
      return undefined
    } catch (error) {
      for (const provider of ctx.all(CredentialProviders)) {
        const deviceId = provider.authenticate(token.replace(/^Bearer +/i, ''))
        if (deviceId) return deviceId
      }
      throw error
    }
  }

  function trackConnection(deviceId: string, connection: EventEmitter, abort: () => void): void {
    const entry = { deviceId, abort }
    connections.add(entry)
    connection.once('close', () => connections.delete(entry))
  }

  return {
    hasDevice,
    authenticate,
    trackConnection,
    disconnectDevice: (deviceId) => connections.forEach((entry) => entry.deviceId === deviceId && entry.abort()),
    disconnectAllDevices: () => connections.forEach((entry) => entry.abort()),

    authenticateRequest(http) {
      try {
        const deviceId = authenticate(http.get('authorization'))
        const { req, res } = http
        if (deviceId) trackConnection(deviceId, res, () => (res.headersSent || !req.complete) && res.destroy())
        return deviceId
      } catch (error) {
        clearBrowserCache(http)
        throw error
      }
    },

    runUntilRevoked: (http, deviceId, run) =>
      new Promise((resolve, reject) => {
        function rejectAsRevoked(): void {
          clearBrowserCache(http)
          reject(new BackchannelError('unauthorized', 'unauthorized', 'This device has been revoked.'))
        }
        if (!hasDevice(deviceId)) return rejectAsRevoked()
        run().then(resolve, reject)
        // After `run`, so that a device that revokes itself receives the result.
        trackConnection(deviceId, http.res, rejectAsRevoked)
      }),

    authorizeUrl(http, subject, signature) {
      const holder = signer.verifyUrlSignature(subject, signature)
      if (!holder?.deviceId) return !!holder
      if (!hasDevice(holder.deviceId)) return false
      trackConnection(holder.deviceId, http.res, () => http.res.destroy())
      return true
    },
  }
}
