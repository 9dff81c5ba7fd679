import { rmSync } from 'node:fs'
import { expect, it } from 'vitest'
import { openChatFile } from '../../support/chat-files.js'
import { startWorkingChat } from '../../support/service.js'
import { createWorkToolPlugin } from '../../support/work-tool.js'

const createReport = (index, progress = 'Read the code') => ({
  requestId: `r${index}`,
  status: `Step ${index}`,
  progress,
  nextSteps: 'Test',
})

it('stores reports idempotently, and mirrors them to rollout.md but not to the transcript', async () => {
  const { service, chat } = await startWorkingChat()
  const firstResult = await chat.call('rollout_update', createReport(1))
  await service.crash()
  expect(await chat.call('rollout_update', createReport(1))).toEqual(firstResult)
  expect((await chat.call('rollout_update', createReport(1, 'other'))).error.code).toBe('id_reused')
  await chat.call('rollout_update', createReport(2))

  expect((await chat.call('rollout_read')).reports).toMatchObject([{ status: 'Step 1' }, { status: 'Step 2' }])
  expect((await chat.act('chat.view')).details.rollout).toMatchObject({ number: 2, nextSteps: 'Test' })
  const file = openChatFile(service, chat, 'rollout.md')
  await file.waitForText('Step 2')
  rmSync(file.path)
  await file.waitForText('Step 1')
  expect(openChatFile(service, chat, 'CHAT.md').read()).not.toContain('Step')
})

it('limits the size of a report and of a rollout_read result', async () => {
  const { chat } = await startWorkingChat()
  expect((await chat.call('rollout_update', createReport(0, 'x'.repeat(17_000)))).error.message).toContain('16 KiB')
  for (let index = 1; index <= 8; index++)
    await chat.call('rollout_update', createReport(index, 'x'.repeat(index < 7 ? 10 : 6000)))
  const readReportNumbers = async (args) => (await chat.call('rollout_read', args)).reports.map(({ number }) => number)
  expect([await readReportNumbers(), await readReportNumbers({ before: 7 })]).toEqual([[8], [2, 3, 4, 5, 6]])
})

it('reminds at every 25th work call since the last report, across a restart', async () => {
  const { service, chat } = await startWorkingChat({ plugins: [createWorkToolPlugin()] })
  await chat.call('rollout_update', createReport(1))
  const remindedCallNumbers = []
  for (let index = 1; index <= 55; index++) {
    if (index === 10) await service.restart()
    for (const tool of ['chat_read', 'goal_read', 'rollout_read'])
      expect((await chat.call(tool)).notice).toBeUndefined()
    if ((await chat.call('build')).notice?.includes('rollout_update')) remindedCallNumbers.push(index)
  }
  expect(remindedCallNumbers).toEqual([25, 50])
})
