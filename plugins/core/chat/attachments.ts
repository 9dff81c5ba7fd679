// Attachment metadata on messages. The plugin that contributes to `AttachmentStores` stores the files.
import { BackchannelError } from '../../../kernel/index.ts'
import { AttachmentStores, type Attachment, type AttachmentStore, type Message } from '../../contracts/index.ts'
import type { ChatDependencies } from './dependencies.ts'

export function getAttachmentStore({ ctx }: Pick<ChatDependencies, 'ctx'>): AttachmentStore {
  const [attachmentStore] = ctx.all(AttachmentStores)
  if (attachmentStore) return attachmentStore
  throw new BackchannelError('conflict', 'attachments_off', 'Attachments are disabled. Send the message without files.')
}

export const attachFiles = (
  dependencies: Pick<ChatDependencies, 'ctx'>,
  chatId: string,
  ids: string[] = [],
): Attachment[] | undefined => (ids.length > 0 ? getAttachmentStore(dependencies).attachDrafts(chatId, ids) : undefined)

export function addAttachmentUrls({ ctx }: Pick<ChatDependencies, 'ctx'>, messages: Message[]): Message[] {
  const [attachmentStore] = ctx.all(AttachmentStores)
  return messages.map((message) =>
    attachmentStore && message.attachments
      ? { ...message, attachments: message.attachments.map(attachmentStore.addUrls) }
      : message,
  )
}

export type AgentAttachment = Pick<Attachment, 'id' | 'name' | 'mimeType' | 'size'>

export const toAgentAttachments = (attachments: Attachment[] | undefined): AgentAttachment[] | undefined =>
  attachments?.map(({ id, name, mimeType, size }) => ({ id, name, mimeType, size }))
