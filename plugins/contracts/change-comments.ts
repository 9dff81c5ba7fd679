import { Type, type Static } from '../../kernel/index.ts'
import { repositoryPath } from './change-actions.ts'
import { chatId, expectedStopCount } from './chat-actions.ts'
import { SendMode } from './chat-messages.ts'
import { action } from './owner-actions.ts'

const id = Type.String({ minLength: 1, maxLength: 80 })

/** The owner's unsent comment on a range of lines. */
export const ReviewComment = Type.Object({
  id,
  path: repositoryPath,
  /** The version of the file that the line numbers refer to. */
  side: Type.Enum(['old', 'new']),
  startLine: Type.Integer({ minimum: 1 }),
  endLine: Type.Integer({ minimum: 1 }),
  /** The lines as the owner saw them. */
  quote: Type.String({ maxLength: 20_000 }),
  text: Type.String({ pattern: '\\S', maxLength: 10_000 }),
})
export type ReviewComment = Static<typeof ReviewComment>

const CommentList = Type.Object({ comments: Type.Array(ReviewComment) })

export const commentActions = {
  'changes.listComments': action('Lists the unsent comments of a chat, oldest first.', { chatId }, CommentList),
  'changes.saveComment': action(
    'Adds a comment, or replaces the unsent one with this `id`.',
    { chatId, ...ReviewComment.properties },
    CommentList,
  ),
  'changes.deleteComment': action('Deletes an unsent comment.', { chatId, id }, CommentList),
  'changes.sendComments': action(
    'Sends comments, by default all, to the agent as one message, and deletes them. Idempotent by `id`.',
    {
      chatId,
      id,
      commentIds: Type.Optional(Type.Array(id, { minItems: 1, uniqueItems: true })),
      mode: Type.Optional(SendMode),
      expectedStopCount,
    },
    Type.Object({ state: Type.Enum(['queued', 'saved', 'removed']) }),
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof commentActions> {}
  interface KnownEvents {
    /** On the topic `chat:<id>`. */
    'changes.commentsChanged': { chatId: string; comments: ReviewComment[] }
  }
}
