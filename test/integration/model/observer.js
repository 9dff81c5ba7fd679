import { expect } from 'vitest'

/** Checks every tool result that the service returns, and records those that the agent receives. */
export function createObserver() {
  /** How often each text has been delivered to the current conversation. */
  const deliveryCounts = new Map()
  const expiredTexts = new Set()
  const receivedTextsBySeq = new Map()
  let seenSeq = 0

  return {
    checkResult({ messages, unconfirmed = [] }, released) {
      for (const { preview } of unconfirmed) expiredTexts.add(preview)
      for (const { text, repeated = false } of messages) {
        const deliveryCount = deliveryCounts.get(text) ?? 0
        expect(released, 'delivered before its release').toContain(text)
        expect(repeated, 'repeated must be set exactly on a redelivery').toBe(deliveryCount > 0)
        expect(deliveryCount, 'repeated too often').toBeLessThan(3)
        if (!repeated) expect(text, 'out of order').toBe(released.find((candidate) => !deliveryCounts.has(candidate)))
        deliveryCounts.set(text, deliveryCount + 1)
      }
    },

    /** A preview counts as received: the agent could fetch the message, and test messages fit in a preview. */
    recordReceived({ messages, acknowledged = [], unconfirmed = [] }) {
      for (const { seq, text, preview } of [...messages, ...acknowledged, ...unconfirmed]) {
        receivedTextsBySeq.set(seq, text ?? preview)
        seenSeq = Math.max(seenSeq, seq)
      }
    },

    /** Messages that the previous conversation did not acknowledge are delivered to the next one as new. */
    changeConversation({ messages }) {
      for (const { seq, text, earlier } of messages) {
        if (earlier) receivedTextsBySeq.set(seq, text)
        else deliveryCounts.delete(text)
      }
      expiredTexts.clear()
      seenSeq = 0
    },

    getSeenSeq: () => seenSeq,
    hasExpired: (text) => expiredTexts.has(text),
    expectAllDelivered: (released) => expect(new Set(deliveryCounts.keys()), 'withheld').toEqual(new Set(released)),
    expectAllReceived(released) {
      const receivedTexts = [...receivedTextsBySeq].sort(([a], [b]) => a - b).map(([, text]) => text)
      expect(receivedTexts, 'lost').toEqual(released)
    },
  }
}
