// Stores the owner's comments, and sends messages to the agent.
import { BackchannelError } from '../../../kernel/index.ts'
import type { ActionInput, ReviewComment, SendResult } from '../../contracts/index.ts'
import type { ChangesDependencies } from './dependencies.ts'
import { createNoWorktreeError } from './locations.ts'

const MAX_COMMENT_COUNT = 200

/** The fence is longer than any run of backticks in `text`. */
function formatCodeBlock(text: string): string {
  const fence = '`'.repeat(Math.max(3, ...(text.match(/`+/g) ?? []).map(({ length }) => length + 1)))
  return `${fence}\n${text}\n${fence}`
}

function formatComment({ path, side, startLine, endLine, quote, text }: ReviewComment): string {
  const lines = endLine > startLine ? `${startLine}-${endLine}` : `${startLine}`
  const printedPath = /[\p{Cc}`]/u.test(path) ? JSON.stringify(path).replaceAll('`', '\\u0060') : path
  const heading = `\`${printedPath}:${lines}\`${side === 'old' ? ' (before the change)' : ''}`
  return [heading, formatCodeBlock(quote), text.trim()].join('\n\n')
}

const formatReview = (comments: ReviewComment[]): string =>
  ['Please address these review comments.', ...comments.map(formatComment)].join('\n\n')

export function createCommentHandlers({
  db,
  ownerApi,
  chat,
  store,
}: Pick<ChangesDependencies, 'db' | 'ownerApi' | 'chat' | 'store'>) {
  const listComments = (chatId: string) => ({ comments: store.listComments(chat.summary(chatId).id) })

  function publishComments(chatId: string): { comments: ReviewComment[] } {
    const commentList = listComments(chatId)
    db.afterCommit(() =>
      ownerApi.publish('changes.commentsChanged', { chatId, ...commentList }, { topic: `chat:${chatId}` }),
    )
    chat.refresh(chatId)
    return commentList
  }

  function saveComment({ chatId, ...comment }: ActionInput<'changes.saveComment'>) {
    if (comment.endLine < comment.startLine)
      throw new BackchannelError('invalid', 'invalid_input', 'endLine must not be less than startLine.')
    // A delayed retry must not bring back a comment that has been sent.
    if (db.hasRun({ scope: chatId, action: 'changes.sentComment', id: comment.id })) return listComments(chatId)
    store.saveComment(chatId, comment)
    if (store.countComments(chatId) > MAX_COMMENT_COUNT)
      throw new BackchannelError('too_large', 'too_many_comments', `Send these ${MAX_COMMENT_COUNT} comments first.`)
    return publishComments(chatId)
  }

  function sendComments({ commentIds, ...message }: ActionInput<'changes.sendComments'>): SendResult {
    const { chatId } = message
    const comments = listComments(chatId).comments.filter(({ id }) => commentIds?.includes(id) ?? true)
    if (comments.length < (commentIds?.length ?? 1))
      throw new BackchannelError('conflict', 'unknown_comment', 'These comments have already been sent or deleted.')
    const result = chat.send({ ...message, text: formatReview(comments), replyToSeq: null })
    for (const { id } of comments) {
      store.removeComment(chatId, id)
      db.once({ scope: chatId, action: 'changes.sentComment', id, input: null }, () => null)
    }
    publishComments(chatId)
    return result
  }

  function requestResolution(message: ActionInput<'changes.requestResolution'>): SendResult {
    const worktree = store.findWorktree(chat.summary(message.chatId).id)
    if (!worktree) throw createNoWorktreeError()
    const { baseBranch } = worktree
    const text =
      `Your branch conflicts with \`${baseBranch}\`. Merge \`${baseBranch}\` into your branch in your working ` +
      'directory, resolve the conflicts so that the intent of both sides is kept, and commit the merge. ' +
      `Do not change \`${baseBranch}\` or any other checkout.`
    return chat.send({ ...message, text, replyToSeq: null })
  }

  const sendOnce = (action: string, { chatId, id }: { chatId: string; id: string }, send: () => SendResult) =>
    db.write(() => db.once({ scope: chatId, action, id, input: null }, () => ({ state: send().state })).result)

  return {
    'changes.listComments': ({ chatId }: { chatId: string }) => listComments(chatId),
    'changes.saveComment': (input: ActionInput<'changes.saveComment'>) => db.write(() => saveComment(input)),
    'changes.deleteComment': ({ chatId, id }: ActionInput<'changes.deleteComment'>) =>
      db.write(() => {
        store.removeComment(chatId, id)
        db.eraseDeleted()
        return publishComments(chatId)
      }),
    'changes.sendComments': (input: ActionInput<'changes.sendComments'>) =>
      sendOnce('changes.sendComments', input, () => sendComments(input)),
    'changes.requestResolution': (input: ActionInput<'changes.requestResolution'>) =>
      sendOnce('changes.requestResolution', input, () => requestResolution(input)),
  }
}
