<script lang="ts">
  import type { Message } from '../../../plugins/contracts/index.ts'
  import { stripMarkdown } from '../../../plugins/lib/markdown-preview.ts'
  import type { OpenChat } from '../chat/open-chat.svelte.ts'
  import { act, connection } from '../service/transport.svelte.ts'

  const MAX_CHARACTERS = 400

  /** Shows the start of the entry `seq`, which is fetched if it is outside the loaded window. */
  let { chat, seq }: { chat: OpenChat; seq: number } = $props()
  let fetchedMessage = $state.raw<Message>()

  const question = $derived(
    fetchedMessage?.seq === seq ? fetchedMessage : chat.window.messages.find((entry) => entry.seq === seq),
  )
  const preview = $derived.by(() => {
    if (!question) return 'an earlier message'
    const fileNames = question.attachments?.map(({ name }) => name) ?? []
    return stripMarkdown(question.text.trimStart().slice(0, MAX_CHARACTERS)).trim() || fileNames.join(', ')
  })

  $effect(() => {
    if (question || connection.isLost) return
    const requestedSeq = seq
    act('chat.messages', { chatId: chat.id, before: requestedSeq + 1, limit: 1 }).then(
      ({ messages }) => {
        if (requestedSeq === seq) fetchedMessage = messages[0]
      },
      // The placeholder remains, and the effect runs again when `connection.isLost` changes.
      () => {},
    )
  })
</script>

<blockquote class="muted">Answer to: {preview}</blockquote>

<style>
  blockquote {
    display: -webkit-box;
    margin: 2px 0 4px;
    padding-left: 8px;
    overflow: hidden;
    border-left: 2px solid var(--accent);
    font-size: 13px;
    overflow-wrap: anywhere;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 2;
    line-clamp: 2;
  }
</style>
