import { collection, Type, type Static } from '../../kernel/index.ts'

export const MAX_ATTACHMENTS = 20

export const Attachment = Type.Object({
  id: Type.String(),
  name: Type.String(),
  /** Detected from the file's content. */
  mimeType: Type.String(),
  size: Type.Integer(),
  /** The browser generated `name`, so the UI does not show it. */
  isPasted: Type.Optional(Type.Boolean()),
  /** The thumbnail's dimensions in pixels, if there is one. */
  thumbnail: Type.Optional(Type.Object({ width: Type.Integer(), height: Type.Integer() })),
  /** The reason that an image has no thumbnail. */
  previewError: Type.Optional(Type.String()),
  /** A signed, relative URL. It is returned only to the owner. */
  url: Type.Optional(Type.String()),
  thumbnailUrl: Type.Optional(Type.String()),
})
export type Attachment = Static<typeof Attachment>

/** A file in a tool call: either a path, or a name with content. */
export const AgentFile = Type.Object(
  {
    path: Type.Optional(Type.String({ description: "A file in this chat's project." })),
    name: Type.Optional(Type.String()),
    text: Type.Optional(Type.String()),
    base64: Type.Optional(Type.String()),
  },
  { additionalProperties: false },
)
export type AgentFile = Static<typeof AgentFile>

/** The attachment store. A message stores only attachment metadata. */
export interface AttachmentStore {
  /** Stores an agent's files as drafts, and returns their ids. */
  saveDrafts(chatId: string, files: AgentFile[]): Promise<string[]>
  /**
   * Binds draft attachments of this chat to a message, inside its transaction. Agents cannot read them until it is in
   * the transcript.
   */
  attachDrafts(chatId: string, ids: string[]): Attachment[]
  /** Called when their queued message is removed. The attachments can be restored for `TRASH_UNDO_MS`. */
  moveToTrash(ids: string[]): void
  /** Undoes `moveToTrash`, inside the transaction that restores their message. Throws if they have expired. */
  restoreFromTrash?(ids: string[]): void
  /** Returns the path of an attachment whose message is in the transcript. */
  getFilePath?(chatId: string, id: string): string
  addUrls(attachment: Attachment): Attachment
}

/** How long `queue.restore` can undo `queue.remove`. */
export const TRASH_UNDO_MS = 5 * 60_000

export const AttachmentStores = collection<AttachmentStore>('chat.attachment-stores@1')
