import { rmSync } from 'node:fs'
import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { assertValid } from '../../../kernel/index.ts'
import { parseChatFile } from '../../../plugins/features/codexify-import/source/chat-file.ts'
import { readChat } from '../../../plugins/features/codexify-import/source/chat.ts'
import { findChats } from '../../../plugins/features/codexify-import/source/locations.ts'
import { parseRollout } from '../../../plugins/features/codexify-import/source/rollout.ts'
import { splitMessage } from '../../../plugins/features/codexify-import/source/transcript.ts'
import { importingActions, importRecords } from '../../../plugins/contracts/index.ts'
import { createTempDirectory } from '../../support/directories.js'
import {
  getOffsetAfter,
  PREAMBLE,
  formatRecord,
  formatReport,
  ROLLOUT_PREAMBLE,
  START,
  writeChat,
  writeTree,
} from '../../support/codexify-source.js'

const numRuns = Number(process.env.RUNS ?? 200)

function runParser(parse, content, ...rest) {
  const skippedRecords = []
  return {
    items: parse(Buffer.from(content), ...rest, (description) => skippedRecords.push(description)),
    skipped: skippedRecords,
  }
}
const parseChat = (content, offset = 0) => runParser(parseChatFile, content, offset)
const encodeUtf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')
const listEditorVariants = (text) => [
  `\uFEFF${text}`,
  text.replaceAll('\n', '\r\n'),
  encodeUtf16(text.replaceAll('\n', '\r\n')),
  text.trimEnd(),
]

const lineArbitrary = fc.oneof(
  fc.string({ unit: 'grapheme', maxLength: 12 }),
  fc.constantFrom(
    '',
    '## User',
    '\u2028',
    'a\r',
    formatRecord('user', 'quoted', 'rm -rf'),
    '<!-- codexify-agent-message:v1:end id="x" -->',
  ),
)
const bodyArbitrary = fc.array(lineArbitrary, { minLength: 1, maxLength: 5 }).map((lines) => lines.join('\n'))
const messagesArbitrary = fc.array(
  fc.record({ role: fc.constantFrom('user', 'agent', 'warning'), text: bodyArbitrary }),
  {
    maxLength: 6,
  },
)
const formatRecords = (inputs) => inputs.map(({ role, text }, index) => formatRecord(role, `m${index}`, text))
const withCorruption = (content) =>
  fc.tuple(content, fc.nat(), fc.nat(200), fc.uint8Array({ maxLength: 8 })).map(([text, offset, length, garbage]) => {
    const bytes = Buffer.from(text)
    return Buffer.concat([
      bytes.subarray(0, offset % bytes.length),
      garbage,
      bytes.subarray((offset % bytes.length) + length),
    ])
  })

describe('CHAT.md', () => {
  it('round-trips every body with its offset, including quoted markers', async () => {
    await fc.assert(
      fc.property(messagesArbitrary, (inputs) => {
        const parts = formatRecords(inputs)
        const endOffsets = parts.map((_, index) => getOffsetAfter(...parts.slice(0, index + 1)) - 1)
        const items = inputs.map((message, index) => ({
          ...message,
          id: `m${index}`,
          at: START,
          endOffset: endOffsets[index],
        }))
        expect(parseChat(PREAMBLE + parts.join(''))).toEqual({ items, skipped: [] })
      }),
      { numRuns },
    )
  })

  it("never attributes an agent's text to the owner when the file is truncated", async () => {
    await fc.assert(
      fc.property(fc.array(bodyArbitrary, { minLength: 1, maxLength: 4 }), fc.nat(), (texts, offset) => {
        const bytes = Buffer.from(PREAMBLE + formatRecords(texts.map((text) => ({ role: 'agent', text }))).join(''))
        const { items } = parseChat(bytes.subarray(0, getOffsetAfter() + (offset % (bytes.length - getOffsetAfter()))))
        expect(items.filter(({ role, isUntrusted }) => role === 'user' && !isUntrusted)).toEqual([])
      }),
      { numRuns },
    )
  })

  it('parses arbitrary corruption without throwing, and keeps ids unique', async () => {
    await fc.assert(
      fc.property(
        withCorruption(messagesArbitrary.map((inputs) => `\n${formatRecords(inputs).join('')}`)),
        fc.nat(2000),
        (rest, offset) => {
          const ids = parseChat(Buffer.concat([Buffer.from(PREAMBLE), rest]), offset).items.map(({ id }) => id)
          expect(new Set(ids).size).toBe(ids.length)
        },
      ),
      { numRuns },
    )
  })

  it('yields the same offsets after an editor changes the encoding or line endings', () => {
    const text = `${PREAMBLE}${formatRecord('user', 'a', 'Größe\n日本')}\nby hand\n${formatRecord('agent', 'b', 'ok')}`
    for (const content of listEditorVariants(text)) expect(parseChat(content)).toEqual(parseChat(text))
  })

  it("splits the owner's additions where the agent stopped reading, and dates an old record by its id", () => {
    const parts = [formatRecord('agent', `${START}123-1`, 'Hello', null), '\nread\n', 'unread\n']
    expect(parseChat(PREAMBLE + parts.join(''), getOffsetAfter(parts[0], parts[1])).items).toMatchObject([
      { role: 'agent', at: START },
      { role: 'user', text: 'read' },
      { role: 'user', text: 'unread' },
    ])
  })

  it('reports that an edit has moved the read position into a record', () => {
    expect(parseChat(PREAMBLE + formatRecord('user', 'a', 'Hello'), getOffsetAfter() + 50).skipped).toEqual([
      expect.stringContaining('edited'),
    ])
  })

  it('splits a message that is over the limit, between characters', () => {
    const text = `a${'😀'.repeat(300_000)}`
    const parts = splitMessage(text)
    expect(parts.join('')).toBe(text)
    expect(parts.map((part) => part.isWellFormed() && Buffer.byteLength(part) <= 2 ** 20)).toEqual([true, true])
  })
})

describe('rollout.md', () => {
  const textArbitrary = fc
    .array(fc.oneof(fc.string({ unit: 'grapheme' }), fc.constant('### Status')), { maxLength: 3 })
    .map((lines) => `x ${lines.join('\n')}`.trim())
  const reportsArbitrary = fc.array(
    fc.record({ status: textArbitrary, progress: textArbitrary, nextSteps: textArbitrary }),
    { maxLength: 4 },
  )
  const formatRollout = (inputs) =>
    ROLLOUT_PREAMBLE +
    inputs.map((item, index) => formatReport(`r${index}`, item.status, item.progress, item.nextSteps)).join('')

  it('round-trips every report, in each encoding and line ending', async () => {
    await fc.assert(
      fc.property(reportsArbitrary, (inputs) => {
        for (const content of [formatRollout(inputs), ...listEditorVariants(formatRollout(inputs))])
          expect(runParser(parseRollout, content)).toMatchObject({ items: inputs, skipped: [] })
      }),
      { numRuns },
    )
  })

  it('loses at most the reports that overlap the corruption', async () => {
    const intactReports = [1, 2, 3, 4, 5].map((n) => ({
      status: `status ${n}`,
      progress: 'x'.repeat(200),
      nextSteps: 'y',
    }))
    await fc.assert(
      fc.property(withCorruption(fc.constant(formatRollout(intactReports))), (content) => {
        expect(runParser(parseRollout, content).items.length).toBeGreaterThanOrEqual(3)
      }),
      { numRuns },
    )
  })
})

it('builds valid records from arbitrary JSON files', async () => {
  const root = createTempDirectory()
  const valueArbitrary = fc.oneof(
    fc.jsonValue({ maxDepth: 1 }),
    fc.constantFrom('completed', 'blocked', 1e300, -1, 1.5, 'x'.repeat(300)),
  )
  const createObjectArbitrary = (keys, inner = {}) =>
    fc.oneof(
      valueArbitrary,
      fc.record({ ...Object.fromEntries(keys.split(' ').map((key) => [key, valueArbitrary])), ...inner }),
    )
  const files = fc.record({
    'cursor.json': createObjectArbitrary(
      'offset deliveredThrough ownerReadThrough customTitle pinnedAtMs archivedAtMs lastAgentCallAtMs agentStopRequested',
    ),
    'message-queue.json': createObjectArbitrary('input_waiting', {
      messages: fc.array(createObjectArbitrary('id markdown attachment_ids'), { maxLength: 3 }),
    }),
    'automation.json': createObjectArbitrary('pairing', {
      goal: createObjectArbitrary(
        'revision markdown status summary blockedReason turnCount elapsedActiveMs createdAtMs',
      ),
    }),
    'goal-events.json': fc.oneof(
      valueArbitrary,
      fc.array(createObjectArbitrary('id markdown report blocked offset created_at_ms'), { maxLength: 3 }),
    ),
    'attachments/messages/a.json': createObjectArbitrary('text attachment_ids'),
    [`attachments/attachment-${'a'.repeat(32)}.txt`]: valueArbitrary,
  })
  await fc.assert(
    fc.property(
      files,
      createObjectArbitrary('aliases tasks'),
      createObjectArbitrary('projectRoot stateRoot scratchRoot'),
      (chatFiles, continuations, binding) => {
        rmSync(root, { recursive: true })
        writeChat(root, 'one', [formatRecord('user', 'a', 'Hello')], chatFiles)
        writeTree(root, {
          'conversation-continuations/a.json': continuations,
          'conversation-projects/a/b.json': binding,
        })
        const { header, records } = readChat(findChats(root, {}, () => {})[0], () => {})
        assertValid(importingActions['import.chat'].input, header)
        for (const item of records) assertValid(importRecords[item.kind], item)
        expect(records.map(({ id }) => id)).toContain('a')
      },
    ),
    { numRuns },
  )
})
