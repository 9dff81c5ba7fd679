import { assertValid, type PluginContext } from '../../../kernel/index.ts'
import { CompletionDetails, InboxContributors, type ChatSummary, type InboxCompletion } from '../../contracts/index.ts'
import { stripMarkdown } from '../../lib/markdown-preview.ts'
import type { CompletionRow } from './store.ts'

/** Adds the contributors' details to `row`. A contributor that fails is logged and omitted. */
export async function buildCompletion(
  ctx: PluginContext,
  { chatId, goalRevision, seenAt, passedCheck, ...columns }: CompletionRow,
  chat: ChatSummary,
): Promise<InboxCompletion> {
  const completion: InboxCompletion = {
    ...columns,
    text: stripMarkdown(columns.text),
    chat,
    label: goalRevision ? 'Goal completed' : columns.state === 'refused' ? 'Not completed' : 'Done',
    passedCheck: passedCheck ?? undefined,
    isSeen: seenAt !== null,
  }
  for (const contributor of ctx.all(InboxContributors)) {
    try {
      const details = await contributor.getCompletionDetails?.(chatId, goalRevision || undefined)
      if (!details) continue
      assertValid(CompletionDetails, details)
      const { changes, costUsd, isObjectiveRewritten } = details
      completion.costUsd ??= costUsd
      if (isObjectiveRewritten) completion.isObjectiveRewritten = true
      if (changes)
        completion.changes ??= {
          fileCount: changes.fileCount,
          additions: changes.additions,
          deletions: changes.deletions,
        }
    } catch (err) {
      ctx.log.error({ err, chatId, contributor: contributor.name }, 'an inbox contributor failed')
    }
  }
  return completion
}
