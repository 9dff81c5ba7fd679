// Counts the words that the agent writes in each chat: a setting, a table, a hook, a tool and a part of the app.
import { definePlugin, Type } from 'backchannel'
import { AgentTools, Chat, ChatDeleted, ChatDetails, Db, MessageAdded, UiModules } from 'backchannel/contracts'

export default definePlugin({
  name: 'my-plugin',
  needs: { db: Db, chat: Chat },
  config: {
    schema: Type.Object({
      budget: Type.Integer({ default: 1000, title: 'Words', description: 'How many the agent may write in a chat.' }),
    }),
  },
  setup(ctx, { db, chat }) {
    db.migrate(ctx.name, ['CREATE TABLE my_plugin_words (chatId TEXT PRIMARY KEY, words INTEGER NOT NULL)'])
    const add = db.prepare(
      'INSERT INTO my_plugin_words VALUES (?, ?) ON CONFLICT DO UPDATE SET words = words + excluded.words',
    )
    const read = db.prepare('SELECT words FROM my_plugin_words WHERE chatId = ?')
    const remove = db.prepare('DELETE FROM my_plugin_words WHERE chatId = ?')
    const wordsIn = (chatId) => read.get(chatId)?.words ?? 0

    // A hook runs in the transaction that saves the message, so the count cannot drift.
    ctx.on(MessageAdded, ({ chatId, message }) => {
      if (message.role !== 'agent') return
      add.run(chatId, message.text.match(/\S+/g)?.length ?? 0)
      chat.refresh(chatId)
    })
    ctx.on(ChatDeleted, ({ chatId }) => void remove.run(chatId))

    ctx.add(AgentTools, {
      name: 'my_plugin_words_left',
      title: 'Words left',
      description: 'Says how many more words the owner is willing to read.',
      input: {},
      annotations: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false },
      run: (_, call) => ({ left: ctx.config.budget - wordsIn(chat.idOf(call)) }),
    })

    ctx.add(ChatDetails, { name: 'my-plugin', of: wordsIn })
    ctx.add(UiModules, { name: 'my-plugin', slot: 'chatHeader', file: new URL('./ui.js', import.meta.url) })
  },
})
