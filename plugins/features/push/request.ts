// Encrypts and posts one push message.
import { hash } from 'node:crypto'
import { generateRequestDetails } from 'web-push'
import { BackchannelError, getErrorMessage } from '../../../kernel/index.ts'
import type { PushPayload } from '../../contracts/index.ts'
import type { Subscription, VapidKeys } from './store.ts'

export { generateVAPIDKeys } from 'web-push'

const TIME_TO_LIVE_SECONDS = 24 * 3600
const EXPIRED_STATUSES = [404, 410]

type Recipient = Pick<Subscription, 'endpoint' | 'p256dh' | 'auth'>

/** Throws unless `endpoint` is an HTTPS or loopback URL, and a message can be encrypted with the keys. */
export function assertValidRecipient({ endpoint, p256dh, auth }: Recipient): void {
  const url = URL.parse(endpoint)
  if (url?.protocol !== 'https:' && !(url?.protocol === 'http:' && url.hostname === '127.0.0.1')) {
    throw new BackchannelError('invalid', 'invalid_input', 'endpoint: must be an https URL')
  }
  try {
    generateRequestDetails({ endpoint, keys: { p256dh, auth } }, '{}')
  } catch (error) {
    throw new BackchannelError('invalid', 'invalid_input', `keys: ${getErrorMessage(error)}`)
  }
}

/** Resolves with whether the subscription still exists. No error message contains `endpoint`, which is a secret. */
export async function postPushMessage(
  { endpoint, p256dh, auth }: Recipient,
  payload: PushPayload,
  vapidDetails: VapidKeys & { subject: string },
  signal: AbortSignal,
): Promise<boolean> {
  const { headers, body } = generateRequestDetails({ endpoint, keys: { p256dh, auth } }, JSON.stringify(payload), {
    vapidDetails,
    TTL: TIME_TO_LIVE_SECONDS,
    urgency: payload.title ? 'high' : 'normal',
    // The push service replaces an undelivered message that has the same topic.
    topic: hash('sha256', auth + payload.tag, 'base64url').slice(0, 32),
  })
  const { host } = new URL(endpoint)
  const request = { method: 'POST', headers, body: new Uint8Array(body), redirect: 'error', signal } as const
  const response = await fetch(endpoint, request).catch((error: Error & { cause?: { code?: string } }) => {
    signal.throwIfAborted()
    throw new Error(`The push service ${host} is not reachable (${error.cause?.code ?? error.name}).`)
  })
  await response.body?.cancel()
  if (EXPIRED_STATUSES.includes(response.status)) return false
  if (!response.ok) throw new Error(`The push service ${host} returned HTTP ${response.status}.`)
  return true
}
