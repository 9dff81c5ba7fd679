import type { ChatSummary, Message } from '../../../plugins/contracts/index.ts'
import { act } from '../service/transport.svelte.ts'

export const ROLE_LABELS = { user: 'You', agent: 'Agent', warning: 'Warning' }

function formatMessage({ role, label, text, options = [], attachments = [] }: Message): string {
  const bulletList = [...attachments.map(({ name }) => `Attachment: ${name}`), ...options]
    .map((line) => `- ${line}`)
    .join('\n')
  return `${[`## ${ROLE_LABELS[role]}${label ? `: ${label}` : ''}`, text, bulletList].filter(Boolean).join('\n\n')}\n`
}

/** Returns the whole transcript as Markdown. Paginated, so that no request blocks the service for long. */
export async function exportTranscript({ id: chatId, title }: ChatSummary): Promise<string> {
  const pages: string[] = []
  let beforeSeq: number | undefined
  while (beforeSeq !== 1) {
    const { messages } = await act('chat.messages', { chatId, before: beforeSeq, limit: 1000 })
    pages.unshift(messages.map(formatMessage).join('\n'))
    beforeSeq = messages[0]?.seq ?? 1
  }
  return [`# ${title}\n`, ...pages].join('\n')
}

export function downloadMarkdown(title: string, markdown: string): void {
  const href = URL.createObjectURL(new Blob([markdown], { type: 'text/markdown' }))
  Object.assign(document.createElement('a'), { href, download: `${title}.md` }).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}
