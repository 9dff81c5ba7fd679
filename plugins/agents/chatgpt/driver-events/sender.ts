import { subscribe, unsubscribe } from 'node:diagnostics_channel'
import type { ClientRequest } from 'node:http'
import type { WebhookSendRequest } from '@modelcontextprotocol/server/ext/events'
import { nodeWebhookSender } from '@modelcontextprotocol/server/ext/events/node'
import type { SendResult } from './outcomes.ts'

const REQUEST_CREATED_CHANNEL = 'http.client.request.created'
export const WEBHOOK_ID_HEADER = 'webhook-id'

/** Requires HTTPS, resolves the host at each send, connects only to the public addresses that it checked, and follows no redirect. */
const sendToPublicAddress = nodeWebhookSender()

/**
 * Sends `request` and reports the `stage` that it reached. The SDK returns the same error for a refused connection as for
 * a reset after the body was written, and only the former is certainly unsent.
 */
export async function sendWebhook(request: WebhookSendRequest): Promise<SendResult> {
  let stage: SendResult['stage'] = 'resolving'
  const connectEvent = new URL(request.url).protocol === 'https:' ? 'secureConnect' : 'connect'

  function observeRequest(message: unknown): void {
    const clientRequest = (message as { request: ClientRequest }).request
    if (clientRequest.getHeader(WEBHOOK_ID_HEADER) !== request.headers[WEBHOOK_ID_HEADER]) return
    stage = 'connecting'
    clientRequest.once('socket', (socket) => socket.once(connectEvent, () => (stage = 'connected')))
  }

  subscribe(REQUEST_CREATED_CHANNEL, observeRequest)
  try {
    const outcome = await sendToPublicAddress(request)
    return { outcome, stage }
  } finally {
    unsubscribe(REQUEST_CREATED_CHANNEL, observeRequest)
  }
}
