import { appendFileSync, statSync, writeFileSync } from 'node:fs'
import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { Db } from '../../../plugins/contracts/index.ts'
import { getUnsentText } from '../../../plugins/platform/journals/unsent-text.ts'
import { openChatFile } from '../../support/chat-files.js'
import { startWorkingChat } from '../../support/service.js'

async function startChat() {
  const { service, chat } = await startWorkingChat()
  const file = openChatFile(service, chat, 'CHAT.md')
  await file.waitForText('end of message 1')
  const selectFingerprint = (await service.kernel.use(Db)).prepare('SELECT stamp FROM journal_files WHERE fileName = ?')
  const listOwnerMessages = async () => (await chat.messages()).filter(({ role }) => role === 'user')

  function isInspected() {
    const { ino, size, mtimeNs } = statSync(file.path, { bigint: true })
    return selectFingerprint.get('CHAT.md')?.stamp === `${ino}:${size}:${mtimeNs}`
  }

  return {
    service,
    chat,
    file,
    listOwnerMessages,
    listSteers: async () => (await listOwnerMessages()).map(({ text }) => text),
    /** Writes to the file with `write`, and waits until the service has inspected it. */
    async changeFile(write, content) {
      write(file.path, content)
      await file.poll(isInspected).toBe(true)
    },
  }
}

describe('a last line without its newline', () => {
  it('is not sent, stays at the end of the file, and is sent in full with its newline', async () => {
    const { service, chat, file, changeFile, listSteers } = await startChat()
    await changeFile(appendFileSync, 'First line\nDelete évery')
    await changeFile(appendFileSync, 'thing')
    expect(await listSteers()).toEqual(['First line'])

    await chat.call('chat_write', { message: 'Meanwhile.' })
    await file.waitForText('Meanwhile.')
    await service.crash()
    await chat.call('chat_write', { message: 'After a crash.' })
    await file.waitForText('After a crash.')
    expect(file.read()).toMatch(/<!-- end of message 4 -->\n\nDelete éverything$/)

    appendFileSync(file.path, ' but the logs\n')
    await file.poll(listSteers).toEqual(['First line', 'Delete éverything but the logs'])
    expect(file.listEditedCopies()).toEqual([])
  })

  it('is sent once from an editor that autosaves a stale copy', async () => {
    const { file, changeFile, listSteers } = await startChat()
    const staleCopy = file.read()
    for (const typedText of [
      'no',
      'now go\r\nan',
      'now go\r\nand st',
      'now go\r\nand stop\r',
      'now go\r\nand stop\r\n',
    ])
      await changeFile(writeFileSync, staleCopy + typedText)
    expect([await listSteers(), file.listEditedCopies()]).toEqual([['now go', 'and stop'], []])
  })
})

it('sends only the corrected lines of a stale copy that is saved again', async () => {
  const { file, changeFile, listSteers } = await startChat()
  const staleCopy = file.read()
  for (const typedText of ['teh a\nb\nteh c\n', 'the a\nb\nthe c\n', 'the a\n', 'teh a\nb\nthe c\nb\n'])
    await changeFile(writeFileSync, staleCopy + typedText)
  expect(await listSteers()).toEqual(['teh a\nb\nteh c', 'the a\nthe c', 'b'])
})

it('sends each line as often as it occurs in any one save', async () => {
  const saves = fc.array(fc.array(fc.constantFrom('a', 'b', 'c', '')))
  const countLine = (lines, line) => lines.filter((candidate) => candidate === line).length
  await fc.assert(
    fc.property(saves, (savedLines) => {
      let sentText = ''
      for (const lines of savedLines) sentText += `\n${getUnsentText(sentText, lines.join('\n'))}`
      for (const line of 'abc') {
        const expectedCount = Math.max(0, ...savedLines.map((lines) => countLine(lines, line)))
        expect(countLine(sentText.split('\n'), line)).toBe(expectedCount)
      }
    }),
  )
})

it.each(['\u2028', '\u2029', '\u0085', '\r'])('steers after a message that contains %j', async (separator) => {
  const { chat, file, changeFile, listSteers } = await startChat()
  await chat.call('chat_write', { message: `one${separator}two` })
  await file.waitForText('end of message 2')
  await changeFile(appendFileSync, 'left\u2028right\n')
  expect([await listSteers(), file.listEditedCopies()]).toEqual([['left\u2028right'], []])
})

it('saves an edited copy for a line beyond the length limit', async () => {
  const { file, changeFile, listSteers } = await startChat()
  await changeFile(appendFileSync, ' '.repeat(5_000_000) + 'x\n')
  expect([await listSteers(), file.listEditedCopies().length]).toEqual([[], 1])
})

describe('a question', () => {
  async function askQuestion({ chat, file }) {
    await chat.call('chat_write', { message: 'Deploy now?', options: ['Yes', 'No'] })
    await file.waitForText('Deploy now?')
  }

  it('is answered by text that was appended below it', async () => {
    const context = await startChat()
    await askQuestion(context)
    await context.changeFile(appendFileSync, 'yes\n')
    expect((await context.chat.summary()).openQuestionSeqs).toEqual([])
  })

  it.each([
    [
      'in a copy that did not show it',
      () => {},
      ({ changeFile }, staleCopy) => changeFile(writeFileSync, `${staleCopy}yes, wipe\n`),
    ],
    [
      'before it was asked',
      ({ changeFile }) => changeFile(appendFileSync, 'yes, '),
      ({ changeFile }) => changeFile(appendFileSync, 'wipe\n'),
    ],
  ])('stays open for text that was begun %s', async (_, beginText, finishText) => {
    const context = await startChat()
    const staleCopy = context.file.read()
    await beginText(context)
    await askQuestion(context)
    await finishText(context, staleCopy)
    expect(await context.listOwnerMessages()).toMatchObject([{ text: 'yes, wipe', replyToSeq: null }])
    expect((await context.chat.summary()).openQuestionSeqs).toEqual([2])
  })
})
