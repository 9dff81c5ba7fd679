// Two crash points that the random kills in kills.test.js rarely hit.
import fs, { appendFileSync, truncateSync } from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { expect, it, vi } from 'vitest'
import { openChatFile } from '../../support/chat-files.js'
import { startWorkingChat } from '../../support/service.js'

async function startChat() {
  const { service, chat } = await startWorkingChat()
  const file = openChatFile(service, chat, 'CHAT.md')
  await file.waitForText('On it.')
  // Ends the first flush, which would otherwise write the next message too.
  await service.restart()
  await service.clock.pass(0)
  await chat.steer('Next')
  async function expectRecoveryWithoutWarning() {
    await file.waitForText('end of message 2')
    expect([file.listEditedCopies(), await chat.texts()]).toEqual([[], ['On it.', 'Next']])
  }
  return { service, file, expectRecoveryWithoutWarning }
}

it('does not report an edit when CHAT.md was truncated inside a multi-byte character', async () => {
  const { service, file, expectRecoveryWithoutWarning } = await startChat()
  await service.crash(() => appendFileSync(file.path, Buffer.from('## 2. Owner ·').subarray(0, -1)))
  await expectRecoveryWithoutWarning()
})

it('does not report an edit when CHAT.md was truncated while it was being regenerated', async () => {
  const { service, file, expectRecoveryWithoutWarning } = await startChat()
  let isTruncated = false
  await service.crash(() => {
    appendFileSync(file.path, '## 2.')
    vi.spyOn(fs, 'copyFileSync').mockImplementationOnce((_, path) => {
      truncateSync(path)
      isTruncated = true
      throw new Error('Killed')
    })
    syncBuiltinESMExports()
  })
  await file.poll(() => isTruncated).toBe(true)
  await service.crash()
  await expectRecoveryWithoutWarning()
})
