import { rmSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { BackchannelError, definePlugin, optional, Type } from '../../../kernel/index.ts'
import {
  AgentResources,
  AgentTools,
  attachmentActions,
  Attachments,
  Chat,
  ChatDeleted,
  Clock,
  Db,
} from '../../contracts/index.ts'
import {
  UploadHandlers,
  AttachmentStores,
  MessageImported,
  implement,
  MessageAdded,
  OwnerActions,
  OwnerApi,
  OwnerRoutes,
  ChatProjects,
} from '../../contracts/index.ts'
import type { AgentFile, Attachment, Message } from '../../contracts/index.ts'
import { isReadableByAgent } from './agent-access.ts'
import { resolveAgentFile } from './agent-files.ts'
import { startDraftExpiry } from './draft-expiry.ts'
import { createEgress } from './egress.ts'
import { createUploadHandler } from './upload.ts'
import { createAttachmentPaths } from './paths.ts'
import { createFileRoutes, createUnknownAttachmentError, addSignedUrls } from './routes.ts'
import { openStore, type StoredFile } from './store.ts'
import { createAttachmentTools } from './tools.ts'
import { createTrash } from './trash.ts'

const EgressConfig = Type.Object(
  {
    enabled: Type.Boolean({
      default: false,
      title: 'Let agents download files',
      description: 'Offers attachments to agents as downloadable resources. Previews work without it.',
    }),
  },
  { title: 'Chats & goals' },
)

export default definePlugin({
  name: 'attachments',
  provides: Attachments,
  needs: { db: Db, clock: Clock, ownerApi: OwnerApi, chat: Chat, chatProjects: optional(ChatProjects) },
  config: { at: 'artifactEgress', schema: EgressConfig },
  async setup(ctx, { db, clock, ownerApi, chat, chatProjects }) {
    const store = openStore(db)
    const paths = createAttachmentPaths(ctx.kernel.home)
    const storeUpload = createUploadHandler({ db, clock, chat, store, paths })
    const trash = createTrash({ db, clock, store, paths, log: ctx.log })
    const isReadable = (file: StoredFile): boolean => isReadableByAgent(file, chat)
    const isEnabled = (): boolean => ctx.config.enabled
    const { resource, createResourceLink } = createEgress({ ownerApi, store, paths, isEnabled, isReadable })

    function getChatFile(chatId: string, id: string): StoredFile {
      const file = store.get(id)
      if (file?.chatId !== chatId) throw createUnknownAttachmentError()
      return file
    }

    function getDraft(chatId: string, id: string): Attachment {
      const { state, attachment } = getChatFile(chatId, id)
      if (state === 'draft') return attachment
      throw new BackchannelError('conflict', 'attachment_in_use', `“${attachment.name}” is already part of a message.`)
    }

    function deleteFiles(ids: string[]): void {
      ids.forEach(store.remove)
      db.afterCommit(() => void Promise.all(ids.map(paths.deleteFiles)))
    }

    async function storeAgentFiles(chatId: string, files: AgentFile[]): Promise<string[]> {
      const project = chatProjects?.getProject(chatId)
      // Validate every file before copying any.
      const contents = await Promise.all(files.map((file) => resolveAgentFile(file, project?.directory, ctx.kernel)))
      const ids: string[] = []
      for (const [index, content] of contents.entries()) {
        const attachment = await storeUpload({ chatId, ...content }, files[index]!.path ? 'path' : 'inline')
        ids.push(attachment.id)
      }
      return ids
    }

    function releaseAttachments({ chatId, message }: { chatId: string; message: Message }): void {
      for (const { id } of message.attachments ?? []) {
        store.release(id, message.seq)
        db.afterCommit(() => paths.resolveFilePath(getChatFile(chatId, id)))
      }
    }

    // Crash recovery: move released files to their chat, and delete incomplete uploads.
    for (const id of paths.listIdsOnDisk()) {
      const file = store.get(id)
      if (file) paths.resolveFilePath(file)
      else await paths.deleteFiles(id)
    }
    await trash.clear()
    startDraftExpiry(ctx, clock, (timestamp) =>
      db.transaction(() => deleteFiles(store.listDraftIdsCreatedUntil(timestamp))),
    )
    ctx.onStop(trash.clear)

    ctx.add(AttachmentStores, {
      saveDrafts: storeAgentFiles,
      moveToTrash: trash.discard,
      restoreFromTrash: trash.restore,
      attachDrafts(chatId, ids) {
        const attachments = ids.map((id) => getDraft(chatId, id))
        ids.forEach(store.attach)
        return attachments
      },
      getFilePath: (chatId, id) => paths.resolveFilePath(getChatFile(chatId, id)),
      addUrls: (attachment) => addSignedUrls(ownerApi, attachment),
    })
    ctx.add(UploadHandlers, storeUpload)
    ctx.on(MessageAdded, releaseAttachments)
    ctx.on(MessageImported, releaseAttachments)
    ctx.on(ChatDeleted, ({ chatId }) => {
      for (const file of store.listReleased(chatId))
        db.afterCommit(() => rmSync(paths.resolveFilePath(file), { force: true }))
      deleteFiles(store.listIds(chatId))
      trash.purgeChat(chatId)
    })

    ctx.add(AgentTools, ...createAttachmentTools({ chat, store, paths, createResourceLink, isReadable }))
    ctx.add(AgentResources, resource)
    ctx.add(OwnerRoutes, ...createFileRoutes({ ownerApi, store, paths, storeUpload }))
    ctx.add(
      OwnerActions,
      ...implement(attachmentActions, {
        'attachment.remove': ({ chatId, id }) =>
          db.write(() => deleteFiles(store.get(id) ? [getDraft(chatId, id).id] : [])).then(() => ({})),
        async 'attachment.thumbnail'({ chatId, id }) {
          if (!getChatFile(chatId, id).attachment.thumbnail) throw createUnknownAttachmentError()
          return { dataUrl: `data:image/webp;base64,${await readFile(paths.getThumbnailPath(id), 'base64')}` }
        },
      }),
    )
    return {}
  },
})
