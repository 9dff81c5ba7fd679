// The three methods of Telegram's Bot API that the example uses, with the documented limits and update offsets.
import { EventEmitter, once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'

export async function startMockTelegram(botToken) {
  const emitter = new EventEmitter()
  const telegram = { sentMessages: [], callbackAnswers: [], pendingUpdates: [] }
  let lastId = 0

  const METHODS = {
    async getUpdates({ offset }) {
      telegram.pendingUpdates = telegram.pendingUpdates.filter(({ update_id }) => update_id >= offset)
      if (telegram.pendingUpdates.length === 0) await once(emitter, 'update')
      return telegram.pendingUpdates
    },
    sendMessage({ chat_id, text, reply_markup }) {
      if (!text || text.length > 4096) throw new Error('Bad Request: message is too long')
      const message = { message_id: ++lastId, chat: { id: chat_id, type: 'private' }, text, reply_markup }
      telegram.sentMessages.push(message)
      return message
    },
    answerCallbackQuery: ({ text }) => telegram.callbackAnswers.push(text) > 0,
  }

  async function handleRequest(request, response) {
    const [, token, method] = /^\/bot(.*)\/(\w+)$/.exec(request.url)
    const respond = (status, body) => response.writeHead(status).end(JSON.stringify(body))
    if (token !== botToken) return respond(401, { ok: false, error_code: 401, description: 'Unauthorized' })
    try {
      respond(200, { ok: true, result: await METHODS[method](await json(request)) })
    } catch (error) {
      respond(400, { ok: false, error_code: 400, description: error.message })
    }
  }

  function addUpdate(update) {
    telegram.pendingUpdates.push({ update_id: ++lastId, ...update })
    emitter.emit('update')
  }

  const server = createServer((request, response) => void handleRequest(request, response)).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return Object.assign(telegram, {
    origin: `http://127.0.0.1:${server.address().port}`,
    addUpdate,
    buildMessage: (userId, text, repliedMessage) => ({
      message_id: ++lastId,
      from: { id: userId },
      chat: { id: userId, type: 'private' },
      text,
      reply_to_message: repliedMessage,
    }),
    tapButton(userId, message, text) {
      const { callback_data } = message.reply_markup.inline_keyboard.flat().find((button) => button.text === text)
      addUpdate({ callback_query: { id: String(++lastId), from: { id: userId }, message, data: callback_data } })
    },
  })
}
