// Imports chats from another program. An importer reads that program's files and sends these records; each plugin
// stores its own record kinds. An import never alerts the owner, wakes an agent or releases a queued message.
import { collection, hook, service, Type, type Static, type TProperties } from '../../kernel/index.ts'
import { chatId } from './chat-actions.ts'
import { MAX_ATTACHMENTS, type Attachment } from './chat-attachments.ts'
import { Receipt, type Message } from './chat-messages.ts'
import { action } from './owner-actions.ts'

export const MAX_IMPORT_BATCH = 100

/** Milliseconds since the epoch, within the range of `Date`. */
const time = Type.Integer({ minimum: 0, maximum: 8.64e15 })
const count = Type.Integer({ minimum: 0, maximum: 1e15 })
const flag = Type.Optional(Type.Boolean())
const text = Type.String()
const attachmentIds = Type.Optional(Type.Array(text, { maxItems: MAX_ATTACHMENTS, uniqueItems: true }))

/** An `id` is unique in its chat and the same in every run. A queued message keeps it when it is released. */
const record = <Kind extends string, Fields extends TProperties>(kind: Kind, fields: Fields) =>
  Type.Object({ kind: Type.Literal(kind), id: Type.String({ minLength: 1, maxLength: 200 }), ...fields })

/** Send records in this order, so that holds precede queued messages and the conversation is last. */
export const importRecords = {
  /**
   * Messages that an earlier run wrongly imported as owner messages. Each becomes a warning or is removed from the
   * queue.
   */
  retraction: record('retraction', {
    messageIds: Type.Array(text, { maxItems: 1000 }),
    label: Type.String({ maxLength: 200 }),
  }),
  message: record('message', {
    role: Type.Enum(['user', 'agent', 'warning']),
    text,
    at: time,
    label: Type.Optional(Type.String({ maxLength: 200 })),
    attachmentIds,
    /** For an owner message. Without a receipt the message is history only, and is not delivered to an agent. */
    receipt: Type.Optional(Receipt),
    /** The owner has not read the message. */
    isUnread: flag,
  }),
  report: record('report', { at: time, status: text, progress: text, nextSteps: text }),
  /** A goal that is not completed is imported as paused. */
  goal: record('goal', {
    markdown: text,
    isCompleted: flag,
    note: Type.Optional(text),
    revision: count,
    turns: count,
    activeMs: count,
  }),
  state: record('state', {
    isAsking: flag,
    isStopped: flag,
    /** The queue must not be released. If the chat has no other hold, it is stopped. */
    isHeld: flag,
  }),
  queued: record('queued', { id: Type.String({ minLength: 1, maxLength: 80 }), text, attachmentIds }),
  /** `name` is the value that `GetReservationName` returns for this conversation's calls. */
  conversation: record('conversation', { name: Type.String({ maxLength: 200 }), isRetired: flag }),
}

export type ImportKind = keyof typeof importRecords
export type ImportRecord<Kind extends ImportKind = ImportKind> = {
  [K in Kind]: Static<(typeof importRecords)[K]>
}[Kind]

/**
 * The import handler for one record kind. Both methods run inside a transaction. A BackchannelError rejects only that
 * record.
 */
export interface ImportHandler<Kind extends ImportKind = ImportKind> {
  kind: Kind
  addRecord(chatId: string, record: ImportRecord<Kind>): void
  /** Called instead of `addRecord` if an earlier run imported this id. The source record may have changed since. */
  updateRecord?(chatId: string, record: ImportRecord<Kind>): void
}

export const defineImportHandler = <Kind extends ImportKind>(
  kind: Kind,
  addRecord: ImportHandler<Kind>['addRecord'],
  updateRecord?: ImportHandler<Kind>['updateRecord'],
): ImportHandler => ({ kind, addRecord, updateRecord })

export const ImportHandlers = collection<ImportHandler>('importing.handlers@1', 'kind')

export interface Upload {
  chatId: string
  name: string
  /** Idempotency key: a second upload with the same key returns the first upload's file. */
  key?: string
  isPasted?: boolean
  /** The size in bytes, if known, so that an oversized upload is rejected before it is read. */
  size?: number
  bytes: AsyncIterable<Buffer> | Iterable<Buffer>
}

/** The upload handler of `POST /api/files`, for a command that runs while the service is stopped. */
export const UploadHandlers = collection<(upload: Upload) => Promise<Attachment>>('importing.upload-handlers@1')

/** Provides only the `import.*` actions. */
export const Importer = service<object>('importer@1')

/** An import created a chat. Runs inside that transaction. */
export const ChatImported = hook<{ chatId: string }>('importing.chat-imported@1')
/**
 * Called instead of `MessageAdded` for an imported message, which must not trigger alerts or wakes. Runs inside that
 * transaction.
 */
export const MessageImported = hook<{ chatId: string; message: Message }>('importing.message-imported@1')

const optionalShortString = Type.Optional(Type.String({ maxLength: 200 }))

const sourceKey = Type.String({ minLength: 1, maxLength: 1000 })

export const importingActions = {
  'import.getStatus': action(
    'Returns whether the chat with the source `key` is `new`, `imported`, or was imported and then `deleted`.',
    { key: sourceKey },
    Type.Object({ state: Type.Enum(['new', 'imported', 'deleted']) }),
  ),
  'import.chat': action(
    'Creates the chat for the source `key`, or returns the existing one unchanged. A deleted chat requires `restore`.',
    {
      key: sourceKey,
      restore: flag,
      title: optionalShortString,
      agent: optionalShortString,
      project: optionalShortString,
      shelf: Type.Optional(Type.Enum(['pinned', 'archived'])),
      createdAt: time,
      lastSeenAt: Type.Optional(time),
    },
    Type.Object({ chatId, isNew: Type.Boolean() }),
  ),
  'import.add': action(
    'Adds the records that the chat does not have yet. Each result is `added`, `known`, or `refused` with an `error`.',
    {
      chatId,
      records: Type.Array(Type.Unsafe<ImportRecord>({ type: 'object' }), { maxItems: MAX_IMPORT_BATCH }),
    },
    Type.Object({
      results: Type.Array(Type.Object({ state: Type.Enum(['added', 'known', 'refused']), error: Type.Optional(text) })),
    }),
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof importingActions> {}
}
