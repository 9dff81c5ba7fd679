// Sends a message at a time that you choose: a table, two actions, a timer and a UI module.
import { BackchannelError, definePlugin, Type } from 'backchannel'
import {
  action,
  Chat,
  ChatDeleted,
  ChatDetails,
  Clock,
  Db,
  implement,
  OwnerActions,
  UiModules,
} from 'backchannel/contracts'

/** Timers pause during system sleep, so the due times are rechecked at least this often. */
const MAX_TIMER_MS = 60_000

const messageKey = { chatId: Type.String(), id: Type.String({ minLength: 1, maxLength: 60 }) }
const actions = {
  'later.add': action(
    'Sends `text` at the time `at`. Repeating an `id` changes nothing.',
    { ...messageKey, at: Type.Integer(), text: Type.String({ pattern: '\\S', maxLength: 100_000 }) },
    Type.Object({}),
  ),
  'later.cancel': action('Removes a message that is not yet sent.', messageKey, Type.Object({})),
}

export default definePlugin({
  name: 'send-later',
  needs: { db: Db, clock: Clock, chat: Chat },
  setup(ctx, { db, clock, chat }) {
    db.migrate(ctx.name, ['CREATE TABLE later (chatId TEXT, id TEXT, at INTEGER, text TEXT, PRIMARY KEY (chatId, id))'])
    const insertMessage = db.prepare('INSERT OR IGNORE INTO later VALUES (:chatId, :id, :at, :text)')
    const deleteMessage = db.prepare('DELETE FROM later WHERE chatId = ? AND id = ?')
    const deleteChatMessages = db.prepare('DELETE FROM later WHERE chatId = ?')
    const selectChatMessages = db.prepare('SELECT id, at, text FROM later WHERE chatId = ? ORDER BY at')
    const selectAllMessages = db.prepare('SELECT * FROM later ORDER BY at')
    let cancelTimer

    // The row is deleted in the transaction that sends the message, so a crash neither loses nor duplicates it.
    function sendMessage({ chatId, id, text }) {
      deleteMessage.run(chatId, id)
      // `replyToSeq: null`: a message that was written earlier must not answer a question that is open now.
      chat.send({ chatId, id: `later:${id}`, text, replyToSeq: null })
      chat.refresh(chatId)
    }

    function sendDueMessages() {
      cancelTimer?.()
      for (const message of selectAllMessages.all().filter(({ at }) => at <= clock.now())) {
        try {
          db.transaction(() => sendMessage(message))
        } catch (error) {
          ctx.log.warn(`sending scheduled message ${message.id} failed; retrying: ${error.message}`)
        }
      }
      const delaysMs = selectAllMessages.all().map(({ at }) => (at > clock.now() ? at - clock.now() : Infinity))
      if (delaysMs.length > 0) cancelTimer = clock.after(Math.min(MAX_TIMER_MS, ...delaysMs), sendDueMessages)
    }

    const createWriteHandler = (write) => (input) =>
      db.write(() => {
        chat.refresh(chat.summary(input.chatId).id)
        write(input)
        db.afterCommit(sendDueMessages)
      })
    function cancelMessage({ chatId, id }) {
      if (deleteMessage.run(chatId, id).changes === 0)
        throw new BackchannelError('conflict', 'already_sent', 'The message has already been sent.')
    }

    ctx.onReady(sendDueMessages)
    ctx.onStop(() => cancelTimer?.())
    ctx.on(ChatDeleted, ({ chatId }) => void deleteChatMessages.run(chatId))
    ctx.add(
      OwnerActions,
      ...implement(actions, {
        'later.add': createWriteHandler((input) => insertMessage.run(input)),
        'later.cancel': createWriteHandler(cancelMessage),
      }),
    )
    ctx.add(ChatDetails, { name: 'later', of: (chatId) => selectChatMessages.all(chatId) })
    ctx.add(UiModules, { name: 'send-later', slot: 'aboveComposer', file: new URL('./ui.js', import.meta.url) })
  },
})
