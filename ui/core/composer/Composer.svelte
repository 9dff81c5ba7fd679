<script lang="ts">
  import { ArrowUp } from 'lucide'
  import { untrack, type Snippet } from 'svelte'
  import type { ChatSummary } from '../../../plugins/contracts/index.ts'
  import type { OpenChat } from '../chat/open-chat.svelte.ts'
  import SegmentedControl from '../components/SegmentedControl.svelte'
  import AutosizeTextarea from '../components/AutosizeTextarea.svelte'
  import { isSubmitKey, MODIFIER_KEY } from '../components/keys.ts'
  import { showToast } from '../components/toasts.svelte.ts'
  import QuestionQuote from '../transcript/QuestionQuote.svelte'
  import { canQueue, describeKeys, planSend, type ComposerMode } from './modes.ts'
  import { outbox } from './outbox.svelte.ts'
  import Icon from '../components/Icon.svelte'

  const MAX_MESSAGE_BYTES = 1024 * 1024
  const MODE_LABELS = { answer: 'Answer', queue: 'Queue', steer: 'Steer' }

  interface Props {
    chat: OpenChat
    summary: ChatSummary
    shouldAutofocus?: boolean
    onsend: () => void
    /** Buttons rendered before the keyboard hint. */
    children?: Snippet
  }

  let { chat, summary, shouldAutofocus = true, onsend, children }: Props = $props()
  let textarea = $state<HTMLTextAreaElement>()

  const draft = $derived(chat.draft)
  const isEmpty = $derived(!/\S/.test(draft.text) && chat.uploads.items.length === 0)
  const currentReplyToSeq = $derived(outbox.hasAnswer(chat.id, summary.replyToSeq) ? undefined : summary.replyToSeq)
  const plan = $derived(
    planSend({ summary, currentReplyToSeq, context: draft.intent.context, chosenMode: draft.intent.chosenMode }),
  )
  const notice = $derived.by(() => {
    if (draft.intent.notice) return draft.intent.notice
    if (draft.intent.context?.replyToSeq === null && currentReplyToSeq !== undefined && !draft.intent.chosenMode)
      return 'The agent now awaits an answer. Choose Answer to send this message as one.'
    if (summary.stopped && plan.mode === 'queue') return 'The chat stays stopped. This waits until you steer or resume.'
    const isModeRetained = plan.mode !== 'answer' && plan.mode !== summary.defaultMode && !draft.intent.chosenMode
    if (isModeRetained && plan.choices.length > 0)
      return `This message keeps the mode in which you began it: ${MODE_LABELS[plan.mode]}.`
    return undefined
  })

  // The first character or attachment captures the draft's context: `replyToSeq` and the default mode.
  $effect(() => {
    const hasContent = !isEmpty
    untrack(() => {
      if (hasContent && !draft.intent.context) captureContext()
      else if (!hasContent && draft.intent.context) draft.intent = { chosenMode: draft.intent.chosenMode }
    })
  })

  // A mode chosen in an empty composer does not apply to a question that arrives later.
  $effect(() => {
    void currentReplyToSeq
    untrack(() => {
      if (isEmpty) draft.intent = {}
    })
  })

  function captureContext(): void {
    const context = { replyToSeq: currentReplyToSeq ?? null, defaultMode: summary.defaultMode }
    draft.intent = { context, chosenMode: draft.intent.chosenMode }
  }

  /** Typing over the whole text begins a new message. */
  function recaptureOnReplace({ inputType }: InputEvent): void {
    const isAllSelected = textarea?.selectionStart === 0 && textarea.selectionEnd === draft.text.length
    const isReplacement = inputType === 'insertText' || inputType === 'insertFromPaste'
    if (isAllSelected && isReplacement && !isEmpty && chat.uploads.items.length === 0) captureContext()
  }

  // On a touch device, focus would open the on-screen keyboard over the transcript.
  $effect(() => {
    if (shouldAutofocus && matchMedia('(hover: hover)').matches) textarea?.focus()
  })

  $effect(() => {
    if (!textarea) return
    const currentChat = chat
    currentChat.composer = {
      textarea,
      get isEmpty() {
        return isEmpty
      },
      sendDraft,
    }
    return () => (currentChat.composer = undefined)
  })

  function sendDraft(mode: ComposerMode | 'interrupt'): void {
    if (isEmpty) return
    if (new Blob([draft.text]).size > MAX_MESSAGE_BYTES)
      return showToast('This message is over the limit of 1 MiB. Send it in parts.')
    const attachments = chat.uploads.completedAttachments
    if (attachments.length < chat.uploads.items.length)
      return showToast('Not every file is uploaded. Wait for it, retry it or remove it.')
    outbox.sendMessage(chat, {
      text: draft.text,
      attachments,
      mode: mode === 'answer' ? 'steer' : mode,
      replyToSeq: mode === 'answer' ? plan.replyToSeq! : null,
      isForQueue: mode === 'queue' && canQueue(summary),
    })
    chat.uploads.clear()
    draft.clear()
    onsend()
  }

  function onkeydown(event: KeyboardEvent): void {
    if (!isSubmitKey(event)) return
    event.preventDefault()
    sendDraft(event.metaKey || event.ctrlKey ? plan.alternateMode : plan.mode)
  }

  // Handles `click` instead of `submit`, because a sandboxed iframe may not submit a form.
  function onclick(event: MouseEvent): void {
    event.preventDefault()
    sendDraft(plan.mode)
    textarea?.focus()
  }

  function chooseMode(mode: ComposerMode): void {
    const { context } = draft.intent
    // An answer is expressed by `replyToSeq` alone, so that the choice cannot carry over to a later question.
    if (mode === 'answer') draft.intent = { context: context && { ...context, replyToSeq: plan.replyToSeq! } }
    else draft.intent = { context, chosenMode: mode }
    textarea?.focus()
  }
</script>

{#if notice}<p class="notice small" role="status">{notice}</p>{/if}
<!-- A composer tool's button submits the form by default, which would reload the page. -->
<form
  class={{ compact: plan.choices.length === 0 }}
  onbeforeinput={recaptureOnReplace}
  onsubmit={(event) => event.preventDefault()}
>
  {#if plan.mode === 'answer' && plan.replyToSeq && plan.replyToSeq !== summary.lastSeq}
    <div class="question"><QuestionQuote {chat} seq={plan.replyToSeq} /></div>
  {/if}
  <AutosizeTextarea
    label="Message"
    describedBy="send-hint"
    placeholder={plan.mode === 'answer' ? 'Your answer' : 'Message the agent'}
    bind:value={draft.text}
    bind:element={textarea}
    {onkeydown}
  />
  <div class="controls">
    <div class="tools">{@render children?.()}</div>
    <span id="send-hint" class="hint muted one-line">
      {describeKeys(plan, summary.stopped, MODIFIER_KEY)} · Shift+Return adds a line
    </span>
    {#if plan.choices.length > 0}
      <SegmentedControl
        label="How to send"
        options={plan.choices.map((mode): [ComposerMode, string] => [mode, MODE_LABELS[mode]])}
        bind:value={() => plan.mode, chooseMode}
      />
    {/if}
    <button class="primary send" aria-label="Send" disabled={isEmpty} {onclick}>
      <Icon icon={ArrowUp} size={18} />
    </button>
  </div>
</form>

<style>
  .notice {
    flex: none;
    padding: 0 12px 6px;
    color: var(--warn);
  }

  form {
    flex: none;
    border: 1px solid var(--line);
    border-radius: 16px;
    background: var(--raised);
  }

  form:has(:global(textarea:focus)) {
    border-color: var(--accent);
  }

  .question {
    padding: 8px 12px 0;
  }

  .controls {
    display: flex;
    align-items: center;
    justify-content: end;
    gap: 8px;
    padding: 0 6px 6px;
  }

  .tools {
    display: flex;
    flex: none;
    margin-right: auto;
  }

  .hint {
    flex: 1;
    font-size: 12px;
  }

  @media (hover: none) {
    .compact {
      display: flex;
      align-items: end;
    }

    .compact .controls {
      flex: none;
      padding: 0;
    }

    form {
      border-radius: 23px;
    }

    .hint {
      display: none;
    }
  }

  .send {
    padding: 0;
    border-radius: 50%;
  }
</style>
