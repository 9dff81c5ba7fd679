import { definePlugin } from '../../../kernel/index.ts'
import { Db, Timeline } from '../../../plugins/contracts/index.ts'
import { startService } from '../../support/service.js'

/** Starts a service with one working chat. `services` holds the `timeline` and `db` of the latest start. */
export async function startTimelineChat() {
  const services = {}
  const probe = definePlugin({
    name: 'probe',
    needs: { timeline: Timeline, db: Db },
    setup: (_, dependencies) => void Object.assign(services, dependencies),
  })
  const service = await startService({ plugins: [probe] })
  const chat = await service.openChat('On it.')
  return {
    service,
    services,
    chat,
    saveItem: (update) => services.timeline.saveItem(chat.chatId, update),
    appendOutput: (id, text) => services.timeline.appendOutput(chat.chatId, id, text),
    listItems: async (input) => (await chat.act('timeline.list', input)).items,
    getItem: (id) => chat.act('timeline.get', { id }),
    countRows: (table = 'timeline_items') => services.db.prepare(`SELECT count(*) AS count FROM ${table}`).get().count,
  }
}
