<script lang="ts">
  import type { ChatSummary } from '../../../plugins/contracts/index.ts'
  import { createAction } from '../components/action.svelte.ts'
  import { showToast } from '../components/toasts.svelte.ts'
  import { act } from '../service/transport.svelte.ts'
  import Notice from './Notice.svelte'

  const WAKE_HINT = 'If the agent has ended its turn, tell it “check Backchannel” in its own window.'
  /** An agent between two waits calls again within this delay, which prevents the notice from flickering. */
  const NOT_LISTENING_DELAY_MS = 3000

  let { summary }: { summary: ChatSummary } = $props()
  const stopReason = $derived(summary.holds.find(({ name }) => name === 'stop')?.reason)
  const isNotListening = $derived(summary.status === 'not_listening' && !summary.wake)
  let isNoticeVisible = $state(false)

  $effect(() => {
    isNoticeVisible = false
    if (!isNotListening) return undefined
    const timer = setTimeout(() => (isNoticeVisible = true), NOT_LISTENING_DELAY_MS)
    return () => clearTimeout(timer)
  })

  const resumeChat = createAction(async () => {
    const { id: chatId, wake, stopCount } = summary
    await act('chat.resume', { chatId, expectedStopCount: stopCount })
    if (!wake) showToast(`Resumed. ${WAKE_HINT}`)
  })
</script>

{#if summary.stopped}
  <Notice>
    Stopped. {stopReason}
    {summary.wake ? 'The agent is not woken' : 'Each call of the agent tells it to end its turn,'} until you steer or resume.{summary.queued >
      0 && summary.holds.length === 1
      ? ' The queue then moves on.'
      : ''}

    {#snippet button()}<button class="outlined" onclick={resumeChat}>Resume</button>{/snippet}
  </Notice>
{:else if summary.silent && !summary.wake && (summary.activity !== 'idle' || summary.queued > 0)}
  <Notice>No call for a while, and nothing is set up to wake it. {WAKE_HINT}</Notice>
{:else if isNoticeVisible}
  <Notice>The agent has not picked this up yet. {WAKE_HINT}</Notice>
{/if}
