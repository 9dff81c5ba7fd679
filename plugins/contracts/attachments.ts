import { service, Type } from '../../kernel/index.ts'
import { chatId } from './chat-actions.ts'
import { action, allowWidget } from './owner-actions.ts'

/**
 * Has no members. Its provider adds an item to `AttachmentStores` and to `UploadHandlers`, and implements these actions,
 * `POST /api/files` and the tools `chat_list_attachments`, `chat_search_attachments` and `chat_get_attachment`.
 */
export const Attachments = service<object>('attachments@1')

const target = { chatId, id: Type.String() }

export const attachmentActions = {
  'attachment.remove': action('Deletes an upload that is not attached to a message.', target, Type.Object({})),
  'attachment.thumbnail': allowWidget(
    'read',
    action(
      "Returns an image's thumbnail as a data URL, for a client that cannot fetch `thumbnailUrl`.",
      target,
      Type.Object({ dataUrl: Type.String() }),
    ),
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof attachmentActions> {}
}
