import { setImmediate } from 'node:timers/promises'
import { definePlugin } from '../../../kernel/index.ts'
import { Chat, ChatDeleted, Clock, Db, FileMirrors, type FileMirror } from '../../contracts/index.ts'
import { getChatDirectory } from '../../lib/paths.ts'
import { createDirectoryMirror, type DirectoryMirror } from './directory-mirror.ts'
import { openStore } from './store.ts'

export default definePlugin({
  name: 'journals',
  provides: FileMirrors,
  needs: { db: Db, clock: Clock, chat: Chat },
  setup(ctx, { db, clock, chat }) {
    const store = openStore(db)
    const fileMirrors = new Set<FileMirror>()
    const mirrorsByChatId = new Map<string, DirectoryMirror>()

    function getDirectoryMirror(chatId: string): DirectoryMirror {
      return mirrorsByChatId.getOrInsertComputed(chatId, () =>
        createDirectoryMirror({
          db,
          clock,
          chat,
          store,
          fileMirrors,
          chatId,
          path: getChatDirectory(ctx.kernel.home, chatId),
          log: ctx.log,
        }),
      )
    }

    async function eraseChatDirectory(chatId: string): Promise<void> {
      try {
        await getDirectoryMirror(chatId).remove()
        if (ctx.signal.aborted) return
        await db.write(() => {
          store.clearPendingDeletion(chatId)
          db.eraseDeleted(`journals.${chatId}`)
        })
      } catch (err) {
        ctx.log.warn({ err }, `${getChatDirectory(ctx.kernel.home, chatId)} will be removed at the next start`)
      }
    }

    /** Finishes work that a crash interrupted, and processes edits made while the service was stopped. */
    async function reconcileAllChats(): Promise<void> {
      for (const chatId of store.listPendingDeletions()) void eraseChatDirectory(chatId)
      for (const chatId of chat.listIds()) {
        await setImmediate()
        if (ctx.signal.aborted) return
        getDirectoryMirror(chatId).scheduleWrite()
        await getDirectoryMirror(chatId).flush()
      }
    }

    ctx.onReady(() => void reconcileAllChats())
    ctx.onDrain(() => Promise.all([...mirrorsByChatId.values()].map((mirror) => mirror.flush())))
    ctx.onStop(() => Promise.all([...mirrorsByChatId.values()].map((mirror) => mirror.close())))
    ctx.on(ChatDeleted, ({ chatId }) => {
      store.deleteChat(chatId)
      db.beginErasure(`journals.${chatId}`)
      db.afterCommit(() => void eraseChatDirectory(chatId))
    })

    return {
      open(caller, fileMirror) {
        fileMirrors.add(fileMirror)
        caller.onStop(() => fileMirrors.delete(fileMirror))
        return { scheduleUpdate: (chatId) => db.afterCommit(() => getDirectoryMirror(chatId).scheduleWrite()) }
      },
    }
  },
})
