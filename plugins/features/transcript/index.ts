import { randomUUID } from 'node:crypto'
import { BackchannelError, definePlugin } from '../../../kernel/index.ts'
import {
  Chat,
  FileMirrors,
  MessageAdded,
  MessageImported,
  type ChatSummary,
  type FileMirrorEntry,
  type Message,
} from '../../contracts/index.ts'

const FILE_HEADER = `# Backchannel chat

To steer the agent, add your text at the very end of this file and save it.

`

const ROLE_LABELS = { user: 'Owner', agent: 'Agent', warning: 'Warning' }

/** Matches an entry written from a newer database state, which must not be imported as the owner's message. */
const ENTRY_HEADING = /^## \d+\. (Owner|Agent|Warning) · /

// The file is only ever compared with the database, never parsed, so no message needs escaping.
function formatEntry({ seq, role, label, at, text, options = [], attachments = [] }: Message): FileMirrorEntry {
  const heading = [`## ${seq}. ${ROLE_LABELS[role]}`, label, new Date(at).toISOString()].filter(Boolean).join(' · ')
  const attachmentList = attachments.map(({ id, name }) => `- Attachment ${id}: ${name}`).join('\n')
  const paragraphs = [
    heading,
    text,
    attachmentList,
    options.map((option) => `- ${option}`).join('\n'),
    `<!-- end of message ${seq} -->`,
  ]
  return { number: seq, text: `${paragraphs.filter(Boolean).join('\n\n')}\n\n` }
}

/**
 * The `seq` of the latest open question up to `lastShownSeq`, or `null`: text cannot answer what its writer did not
 * see.
 */
function findShownQuestion({ openQuestionSeqs, replyToSeq }: ChatSummary, lastShownSeq: number): number | null {
  return [...openQuestionSeqs, replyToSeq].findLast((seq) => seq !== undefined && seq <= lastShownSeq) ?? null
}

export default definePlugin({
  name: 'transcript',
  needs: { chat: Chat, fileMirrors: FileMirrors },
  setup(ctx, { chat, fileMirrors }) {
    const fileMirror = fileMirrors.open(ctx, {
      fileName: 'CHAT.md',
      header: FILE_HEADER,
      listEntriesAfter: (chatId, seq) => chat.listMessagesAfter(chatId, seq).map(formatEntry),
      handleAppendedText(chatId, text, lastShownSeq) {
        if (ENTRY_HEADING.test(text)) {
          const message = 'it starts with a message that is not in the database, for example after a restore.'
          throw new BackchannelError('conflict', 'ahead_of_database', message)
        }
        const replyToSeq = findShownQuestion(chat.summary(chatId), lastShownSeq)
        chat.send({ chatId, id: randomUUID(), text, mode: 'steer', replyToSeq })
      },
    })
    for (const event of [MessageAdded, MessageImported])
      ctx.on(event, ({ chatId }) => fileMirror.scheduleUpdate(chatId))
  },
})
