// Maps the result of a webhook request to a wake outcome.
import type { WebhookSendOutcome } from '@modelcontextprotocol/server/ext/events'
import type { UnsentReason, WakeOutcome } from '../../../contracts/index.ts'
import { SUBSCRIBE_AGAIN } from './end-reasons.ts'

export interface SendResult {
  outcome: WebhookSendOutcome
  /** No byte of the request is written before `connected`. */
  stage: 'resolving' | 'connecting' | 'connected'
}

const createUnsent = (reason: UnsentReason, message: string): WakeOutcome => ({ kind: 'unsent', reason, message })

export const NO_SUBSCRIPTION_OUTCOME = createUnsent('needs_owner', `The subscription has ended. ${SUBSCRIBE_AGAIN}`)

function classifyStatus(status: number, host: string): WakeOutcome {
  if (status >= 200 && status < 300) return { kind: 'accepted' }
  // The gateway forwarded the request, and the server behind it may have processed it.
  if (status === 504)
    return { kind: 'uncertain', message: `${host} answered the event with a gateway timeout (HTTP 504).` }
  if (status >= 300 && status < 400)
    return createUnsent(
      'needs_owner',
      `${host} redirected the event (HTTP ${status}), which is not followed. ${SUBSCRIBE_AGAIN}`,
    )
  const message = `${host} rejected the event (HTTP ${status}).`
  if (status === 410 || status === 413) return createUnsent('needs_owner', `${message} ${SUBSCRIBE_AGAIN}`)
  if (status === 429) return createUnsent('rate_limited', message)
  return createUnsent(status >= 500 || status === 408 ? 'failed' : 'conversation_access', message)
}

export function toWakeOutcome({ outcome, stage }: SendResult, host: string): WakeOutcome {
  if ('status' in outcome) return classifyStatus(outcome.status, host)
  if (stage === 'connected') {
    const failure =
      outcome.error === 'timeout' ? 'did not answer the event in time' : 'closed the connection without an answer'
    return { kind: 'uncertain', message: `${host} ${failure}.` }
  }
  if (stage === 'resolving') return createUnsent('failed', `${host} did not resolve to a public address.`)
  if (outcome.error === 'tls_error') return createUnsent('failed', `The TLS handshake with ${host} failed.`)
  return createUnsent('failed', `The connection to ${host} ${outcome.error === 'timeout' ? 'timed out' : 'failed'}.`)
}

export const toCancelledOutcome = ({ stage }: SendResult): WakeOutcome =>
  stage === 'connected'
    ? { kind: 'uncertain', message: 'It was cancelled while it was being sent.' }
    : createUnsent('cancelled', 'It was cancelled before it was sent.')
