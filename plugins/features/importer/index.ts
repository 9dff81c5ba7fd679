import { definePlugin } from '../../../kernel/index.ts'
import { Backfill, Chat, Db, Importer, ImportHandlers, OwnerActions } from '../../contracts/index.ts'
import { createImportActions } from './actions.ts'
import { createImportHandlers } from './handlers.ts'

export default definePlugin({
  name: 'importer',
  provides: Importer,
  needs: { db: Db, chat: Chat, backfill: Backfill },
  setup(ctx, needs) {
    ctx.add(OwnerActions, ...createImportActions(ctx, needs))
    ctx.add(ImportHandlers, ...createImportHandlers(ctx, needs.backfill))
    return {}
  },
})
