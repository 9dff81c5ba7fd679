import { assertValid, BackchannelError, isBackchannelError, Type, type PluginContext } from '../../../kernel/index.ts'
import {
  ChatImported,
  implement,
  ImportHandlers,
  importingActions,
  importRecords,
  type Backfill,
  type Chat,
  type Db,
} from '../../contracts/index.ts'
import type { ActionInput, ActionOutput, ImportRecord, OwnerAction } from '../../contracts/index.ts'

const AnyRecord = Type.Object({ kind: Type.Enum(Object.keys(importRecords)) })

function importChat(
  ctx: PluginContext,
  backfill: Backfill,
  { key, restore, shelf, ...source }: ActionInput<'import.chat'>,
): ActionOutput<'import.chat'> {
  const existingChatId = backfill.findChatId(key)
  if (existingChatId) return { chatId: existingChatId, isNew: false }
  if (backfill.isChatDeleted(key) && !restore) {
    throw new BackchannelError(
      'conflict',
      'chat_deleted',
      'The chat of this key was deleted. Set restore to import it again.',
    )
  }
  const chatId = backfill.createChat({ ...source, sourceKey: key, listState: shelf })
  ctx.call(ChatImported, { chatId })
  return { chatId, isNew: true }
}

function importRecord(ctx: PluginContext, db: Db, chatId: string, record: ImportRecord): 'added' | 'known' {
  assertValid(AnyRecord, record as unknown)
  assertValid(importRecords[record.kind], record as unknown)
  const handler = ctx.find(ImportHandlers, record.kind)
  if (!handler)
    throw new BackchannelError('conflict', 'no_taker', `The plugin that imports ${record.kind} records is disabled.`)
  const { isRepeat } = db.once({ scope: chatId, action: 'import', id: record.id, input: null }, () =>
    handler.addRecord(chatId, record),
  )
  if (isRepeat) db.transaction(() => handler.updateRecord?.(chatId, record))
  return isRepeat ? 'known' : 'added'
}

export function createImportActions(
  ctx: PluginContext,
  { db, chat, backfill }: { db: Db; chat: Chat; backfill: Backfill },
): OwnerAction[] {
  function tryImportRecord(chatId: string, record: ImportRecord): ActionOutput<'import.add'>['results'][number] {
    try {
      return { state: importRecord(ctx, db, chatId, record) }
    } catch (error) {
      if (!isBackchannelError(error) || error.kind === 'unavailable') throw error
      return { state: 'refused', error: error.message }
    }
  }

  return implement(importingActions, {
    'import.getStatus'({ key }): ActionOutput<'import.getStatus'> {
      if (backfill.findChatId(key)) return { state: 'imported' }
      return { state: backfill.isChatDeleted(key) ? 'deleted' : 'new' }
    },
    'import.chat': (source) => db.write(() => importChat(ctx, backfill, source)),
    'import.add': ({ chatId, records }) =>
      db.write(() => {
        const { id } = chat.summary(chatId)
        return { results: records.map((record) => tryImportRecord(id, record)) }
      }),
  })
}
