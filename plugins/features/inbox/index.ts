import { definePlugin } from '../../../kernel/index.ts'
import { Chat, Clock, Db, Inbox, inboxActions, OwnerActions, OwnerApi } from '../../contracts/index.ts'
import type { OwnerAction } from '../../contracts/index.ts'
import { recordCompletions } from './recorder.ts'
import { openStore } from './store.ts'

export default definePlugin({
  name: 'inbox',
  provides: Inbox,
  needs: { db: Db, clock: Clock, chat: Chat, ownerApi: OwnerApi },
  setup(ctx, needs) {
    const store = openStore(needs.db)
    recordCompletions(ctx, { clock: needs.clock, chat: needs.chat, store })

    let loadedActions: Promise<OwnerAction[]> | undefined
    for (const [name, spec] of Object.entries(inboxActions)) {
      const run: OwnerAction['run'] = async (input) => {
        loadedActions ??= import('./runtime.ts').then(({ startRuntime }) => startRuntime(ctx, needs, store))
        return (await loadedActions).find((action) => action.name === name)!.run(input)
      }
      ctx.add(OwnerActions, { name, ...spec, run })
    }
    return {}
  },
})
