import type { PluginContext } from '../../../kernel/index.ts'
import {
  defineImportHandler,
  MessageImported,
  type Backfill,
  type ImportHandler,
  type Message,
} from '../../contracts/index.ts'

/** Creates the handlers of the record kinds that belong to the chat itself. Other plugins add their own. */
export function createImportHandlers(ctx: PluginContext, backfill: Backfill): ImportHandler[] {
  function reportMessage(chatId: string, message: Message | undefined): void {
    if (message) ctx.call(MessageImported, { chatId, message })
  }

  return [
    defineImportHandler('retraction', (chatId, { messageIds, label }) =>
      backfill.retractMessages(chatId, messageIds, label),
    ),
    defineImportHandler(
      'message',
      (chatId, record) => reportMessage(chatId, backfill.appendMessage(chatId, record)),
      (chatId, record) => reportMessage(chatId, backfill.syncMessage(chatId, record)),
    ),
    defineImportHandler('queued', (chatId, record) => backfill.enqueueMessage(chatId, record)),
    defineImportHandler('state', (chatId, record) => backfill.setState(chatId, record)),
    defineImportHandler('conversation', (chatId, { name, isRetired }) =>
      backfill.reserveConversation(chatId, name, isRetired),
    ),
  ]
}
