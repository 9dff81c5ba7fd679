// Two-way Telegram for one user: alerts go out, and a reply or an answer button writes to the alert's chat.
// Approvals are decided in the app only, which shows the whole command.
import { setTimeout as sleep } from 'node:timers/promises'
import { definePlugin, Type } from 'backchannel'
import { Chat, Db, NotificationChannels } from 'backchannel/contracts'

const POLL_TIMEOUT_SECONDS = 50
const RETRY_DELAY_MS = 5000
const MAX_TEXT_LENGTH = 4096

const Config = Type.Object(
  {
    botToken: Type.String({ secret: true, restart: true, title: 'Telegram bot token' }),
    // This id grants write access to the agents, so only the config file can set it.
    userId: Type.Integer({ fileOnly: true, title: 'Your Telegram user id' }),
    server: Type.String({ default: 'https://api.telegram.org', fileOnly: true, title: 'Bot API server' }),
  },
  { title: 'Notifications' },
)

export default definePlugin({
  name: 'telegram',
  needs: { db: Db, chat: Chat },
  config: { at: 'telegram', schema: Config },
  setup(ctx, { db, chat }) {
    db.migrate(ctx.name, [
      'CREATE TABLE telegram_alerts (messageId INTEGER PRIMARY KEY, chatId TEXT NOT NULL, questionSeq INTEGER) STRICT',
    ])
    db.declareScopedTables('chatId', ['telegram_alerts'])
    const insertAlert = db.prepare('REPLACE INTO telegram_alerts VALUES (?, ?, ?)')
    const selectAlert = db.prepare('SELECT chatId, questionSeq FROM telegram_alerts WHERE messageId = ?')

    async function callBotApi(method, parameters, signal = ctx.signal) {
      const response = await fetch(`${ctx.config.server}/bot${ctx.config.botToken}/${method}`, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(parameters),
        signal,
      })
      const { ok, result, description } = await response.json()
      if (!ok) throw new Error(`Telegram refused ${method}: ${description}`)
      return result
    }

    // With no `parse_mode`, an agent's text stays text. With no preview, Telegram fetches none of its links.
    function sendText(text, parameters, signal) {
      const message = {
        text: text.slice(0, MAX_TEXT_LENGTH).toWellFormed(),
        link_preview_options: { is_disabled: true },
      }
      return callBotApi('sendMessage', { chat_id: ctx.config.userId, ...message, ...parameters }, signal)
    }

    async function sendAlert({ chatId, chatTitle, event, headline, text }, signal) {
      const { questionSeq } = event === 'inputRequired' ? chat.summary(chatId) : {}
      // The buttons are sent with the text of their own question, which may be newer than the alert.
      const question = questionSeq && chat.findMessage(chatId, questionSeq)
      const buttons = question?.options?.map((option, index) => [{ text: option, callback_data: String(index) }]) ?? []
      const body = `${headline}: ${chatTitle}\n\n${question?.text ?? text}`
      const message = await sendText(body, { reply_markup: { inline_keyboard: buttons } }, signal)
      await db.write(() => insertAlert.run(message.message_id, chatId, questionSeq))
    }

    /** Returns the result as a message for the user. `id` makes a repeated update or a second tap harmless. */
    async function sendToChat(alertMessage, id, getText) {
      const alert = selectAlert.get(alertMessage?.message_id)
      if (!alert) return 'Reply to an alert to write to its chat.'
      const { chatId, questionSeq } = alert
      try {
        // A reply to anything but a question must not become the answer to one.
        const message = { chatId, id: `telegram-${id}`, text: getText(alert), replyToSeq: questionSeq }
        const { state, reply } = await db.write(() => chat.send(message))
        return reply ?? (state === 'queued' ? 'Queued.' : 'Sent.')
      } catch (error) {
        return `Not sent: ${error.message}`
      }
    }

    async function handleUpdate({ message, callback_query: tap }) {
      const { userId } = ctx.config
      if ((tap ?? message)?.from?.id !== userId || (tap?.message ?? message)?.chat.id !== userId) return
      if (tap) {
        const getOption = ({ chatId, questionSeq }) => chat.findMessage(chatId, questionSeq).options[tap.data]
        const text = await sendToChat(tap.message, `${tap.message.message_id}-${tap.data}`, getOption)
        await callBotApi('answerCallbackQuery', { callback_query_id: tap.id, text: text.slice(0, 200) })
      } else if (message.text) {
        await sendText(await sendToChat(message.reply_to_message, message.message_id, () => message.text))
      } else {
        await sendText('Not sent: only text is supported.')
      }
    }

    // Telegram repeats an update until a later request has a higher `offset`, so a crash loses none.
    async function receiveUpdates() {
      let offset = 0
      while (!ctx.signal.aborted) {
        try {
          for (const update of await callBotApi('getUpdates', { offset, timeout: POLL_TIMEOUT_SECONDS })) {
            offset = update.update_id + 1
            await handleUpdate(update)
          }
        } catch (error) {
          if (ctx.signal.aborted) return
          ctx.log.warn(`Telegram request failed: ${error.message}`)
          await sleep(RETRY_DELAY_MS, undefined, { ref: false })
        }
      }
    }

    ctx.add(NotificationChannels, {
      name: 'telegram',
      listTargets: () => [{ id: String(ctx.config.userId), name: 'Telegram' }],
      async send(_targetId, { title, body, alerts }, signal) {
        if (alerts.length === 0) await sendText(`${title}\n\n${body}`, {}, signal)
        for (const alert of alerts) await sendAlert(alert, signal)
      },
    })
    ctx.onReady(() => void receiveUpdates())
  },
})
