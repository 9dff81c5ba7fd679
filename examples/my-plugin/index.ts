// Counts the words that the agent writes in each chat: a setting, a table, a hook, a tool, an action and a UI module.
import { definePlugin, Type } from 'backchannel'
import {
  action,
  AgentTools,
  Chat,
  ChatDeleted,
  ChatDetails,
  Db,
  defineTool,
  implement,
  MessageAdded,
  OwnerActions,
  OwnerApi,
  UiModules,
} from 'backchannel/contracts'

declare module 'backchannel/contracts' {
  interface KnownEvents {
    'my-plugin.cleared': { chatId: string; wordCount: number }
  }
}

const actions = {
  'my-plugin.reset': action(
    "Resets a chat's word count to zero, and returns the previous count.",
    { chatId: Type.String() },
    Type.Object({ wordCount: Type.Integer() }),
  ),
}

const countWords = (text: string): number => text.match(/\S+/g)?.length ?? 0

export default definePlugin({
  name: 'my-plugin',
  needs: { db: Db, chat: Chat, ownerApi: OwnerApi },
  config: {
    schema: Type.Object({
      budget: Type.Integer({ default: 1000, title: 'Words', description: 'How many the agent may write in a chat.' }),
    }),
  },
  setup(ctx, { db, chat, ownerApi }) {
    db.migrate(ctx.name, ['CREATE TABLE my_plugin_words (chatId TEXT PRIMARY KEY, words INTEGER NOT NULL)'])
    const incrementCount = db.prepare(
      'INSERT INTO my_plugin_words VALUES (?, ?) ON CONFLICT DO UPDATE SET words = words + excluded.words',
    )
    const selectCount = db.prepare<{ words: number }>('SELECT words FROM my_plugin_words WHERE chatId = ?')
    const deleteCount = db.prepare('DELETE FROM my_plugin_words WHERE chatId = ?')
    const getWordCount = (chatId: string): number => selectCount.get(chatId)?.words ?? 0

    // A hook runs in the transaction that saves the message, so the count stays consistent with the transcript.
    ctx.on(MessageAdded, ({ chatId, message }) => {
      if (message.role !== 'agent') return
      incrementCount.run(chatId, countWords(message.text))
      chat.refresh(chatId)
    })
    ctx.on(ChatDeleted, ({ chatId }) => void deleteCount.run(chatId))

    const wordsLeftTool = defineTool({
      name: 'my_plugin_words_left',
      title: 'Words left',
      description: 'Says how many more words the owner is willing to read.',
      input: { draft: Type.Optional(Type.String({ description: 'Text to count as if you had sent it.' })) },
      annotations: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false },
      run: ({ draft = '' }, call) => ({ left: ctx.config.budget - getWordCount(chat.idOf(call)) - countWords(draft) }),
    })
    ctx.add(AgentTools, wordsLeftTool)

    const ownerActions = implement(actions, {
      'my-plugin.reset': ({ chatId }) =>
        db.write(() => {
          chat.assertExists(chatId)
          const wordCount = getWordCount(chatId)
          deleteCount.run(chatId)
          chat.refresh(chatId)
          db.afterCommit(() => ownerApi.publish('my-plugin.cleared', { chatId, wordCount }))
          return { wordCount }
        }),
    })
    ctx.add(OwnerActions, ...ownerActions)

    ctx.add(ChatDetails, { name: 'my-plugin', of: getWordCount })
    ctx.add(UiModules, { name: 'my-plugin', slot: 'chatHeader', file: new URL('./ui.js', import.meta.url) })
  },
})
