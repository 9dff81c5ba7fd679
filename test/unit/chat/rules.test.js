import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { planDelivery, MAX_RESULT_CHARACTERS } from '../../../plugins/core/chat/rules/delivery.ts'
import { buildPlainTextPreview } from '../../../plugins/core/chat/rules/text.ts'

const longText = fc.tuple(fc.string({ unit: 'grapheme', minLength: 1 }), fc.oneof(fc.nat(9), fc.nat(3000)))

it('delivers any messages completely, in order and within the result size limit', async () => {
  const messages = fc.array(
    longText.map(([text, repeatCount]) => text.repeat(repeatCount + 1)),
    { maxLength: 12 },
  )
  await fc.assert(
    fc.property(messages, fc.constantFrom('read', 'write', 'wait'), (sent, callKind) => {
      let pendingMessages = sent.map((text, seq) => ({
        seq,
        length: text.length,
        state: 'saved',
        partStart: 0,
        partEnd: 0,
        repeats: 0,
      }))
      const receivedMessages = []
      while (pendingMessages.length > 0) {
        const { included, acknowledged } = planDelivery(
          pendingMessages,
          { callKind: callKind, seen: receivedMessages.length - 1 },
          (seq) => sent[seq],
        )
        const parts = included.map(({ message: { seq, partStart, partEnd } }) => [
          seq,
          sent[seq].slice(partStart, partEnd),
        ])
        expect(parts.reduce((sum, [, text]) => sum + text.length, 0)).toBeLessThanOrEqual(MAX_RESULT_CHARACTERS)
        for (const [seq, text] of parts) {
          expect([text.isWellFormed(), receivedMessages.slice(0, seq)]).toEqual([true, sent.slice(0, seq)])
          receivedMessages[seq] = (receivedMessages[seq] ?? '') + text
        }
        pendingMessages = pendingMessages
          .filter(({ seq }) => !acknowledged.includes(seq))
          .map((previous) => included.find(({ message }) => message.seq === previous.seq)?.message ?? previous)
      }
      expect(receivedMessages).toEqual(sent)
    }),
  )
})

it('previews any text on one well-formed line within its length', async () => {
  await fc.assert(
    fc.property(
      fc.string({ unit: 'binary', maxLength: 400, size: 'max' }),
      fc.integer({ min: 2, max: 60 }),
      (text, length) => {
        const preview = buildPlainTextPreview(text, length)
        expect([preview.length <= length, preview.isWellFormed(), preview.includes('\n')]).toEqual([true, true, false])
      },
    ),
  )
})
