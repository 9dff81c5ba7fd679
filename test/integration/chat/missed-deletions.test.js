import { expect, it } from 'vitest'
import { definePlugin } from '../../../kernel/index.ts'
import { ChatDeleted, Db } from '../../../plugins/contracts/index.ts'
import { startService } from '../../support/service.js'

function createListenerPlugin(name) {
  const listener = { deletions: [], failsInSetup: false, throwsForChatId: undefined }
  listener.plugin = definePlugin({
    name,
    setup(ctx) {
      if (listener.failsInSetup) throw new Error('setup failed')
      ctx.on(ChatDeleted, (deletion) => {
        if (deletion.chatId === listener.throwsForChatId) throw new Error('listener failed')
        listener.deletions.push(deletion.chatId)
      })
    },
  })
  return listener
}

async function restartService(service, plugins = {}) {
  await service.stop()
  service.configure({ plugins })
  await service.start()
}

async function deleteNewChat(service) {
  const chat = await service.openChat()
  await chat.act('chat.delete')
  return chat.chatId
}

it.each(['off', 'failed'])('calls ChatDeleted once for each deletion while a plugin was %s', async (state) => {
  const [absent, present] = ['absent', 'present'].map(createListenerPlugin)
  const service = await startService({ plugins: [absent.plugin, present.plugin] })
  const chatIds = [await deleteNewChat(service)]
  absent.failsInSetup = state === 'failed'
  await restartService(service, state === 'off' ? { absent: false } : {})
  chatIds.push(await deleteNewChat(service), await deleteNewChat(service))
  absent.failsInSetup = false
  await restartService(service)
  chatIds.push(await deleteNewChat(service))
  await restartService(service)
  expect([absent.deletions, present.deletions]).toEqual([chatIds, chatIds])
})

it('retries a missed deletion whose listener threw, without withholding the others', async () => {
  const absentPlugin = createListenerPlugin('absent')
  const service = await startService({ plugins: [absentPlugin.plugin], config: { plugins: { absent: false } } })
  const chatIds = [await deleteNewChat(service), await deleteNewChat(service)]
  absentPlugin.throwsForChatId = chatIds[0]
  await restartService(service)
  expect(absentPlugin.deletions).toEqual([chatIds[1]])
  absentPlugin.throwsForChatId = undefined
  await restartService(service)
  expect(absentPlugin.deletions).toEqual([chatIds[1], chatIds[0]])
})

it('deletes the rows of scoped tables while their plugin is off, and skips a table that was dropped', async () => {
  const plugin = definePlugin({
    name: 'notes',
    needs: { db: Db },
    setup(ctx, { db }) {
      db.migrate(ctx.name, ['CREATE TABLE notes (chatId TEXT); CREATE TABLE old_notes (chatId TEXT)'])
      db.declareScopedTables('chatId', ['old_notes', 'notes'])
      db.prepare('DROP TABLE old_notes').run()
    },
  })
  const service = await startService({ plugins: [plugin] })
  const chat = await service.openChat()
  await restartService(service, { notes: false })
  const db = await service.kernel.use(Db)
  db.prepare("INSERT INTO notes VALUES (?), ('other')").run(chat.chatId)
  await chat.act('chat.delete')
  await expect.poll(() => db.prepare('SELECT chatId FROM notes').all()).toEqual([{ chatId: 'other' }])
})
