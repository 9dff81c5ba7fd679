import { readdirSync } from 'node:fs'
import { expect, it } from 'vitest'
import { Db } from '../../../plugins/contracts/index.ts'
import { startWorkingChat } from '../../support/service.js'

async function stopWhileUnwritable() {
  const { service, chat } = await startWorkingChat()
  await chat.act('goal.set', { markdown: 'Ship' })
  await chat.act('goal.run')
  const db = await service.kernel.use(Db)
  db.prepare('PRAGMA query_only = ON').run()
  await chat.act('chat.stop')
  expect((await chat.summary()).status).toBe('stopped')
  return { service, chat, db }
}

const listPendingFiles = ({ home }) => readdirSync(home).filter((name) => name.startsWith('pending-stop-'))

it('keeps a Stop that could not be saved through a crash', async () => {
  const { service, chat } = await stopWhileUnwritable()
  await service.crash()
  await expect.poll(() => listPendingFiles(service)).toEqual([])
  expect([(await chat.summary()).stopped, (await chat.act('goal.get')).status]).toEqual([true, 'paused'])
})

it.each([
  ['Resume', (chat) => chat.act('chat.resume')],
  ['steer', (chat) => chat.steer('Go on')],
])('lets a later %s override a pending Stop', async (_, clearStop) => {
  const { service, chat, db } = await stopWhileUnwritable()
  db.prepare('PRAGMA query_only = OFF').run()
  await clearStop(chat)
  // Retried writes commit in order, so this one follows the Stop's.
  await db.writeWithRetry(() => {})
  expect([(await chat.summary()).stopped, listPendingFiles(service)]).toEqual([false, []])
})
