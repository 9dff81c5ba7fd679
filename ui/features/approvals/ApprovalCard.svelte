<script lang="ts">
  import { ArrowDown, Maximize2, Minimize2, MessageCircleQuestionMark, ShieldQuestionMark } from 'lucide'
  import { SvelteMap } from 'svelte/reactivity'
  import type { ApprovalDecision, PendingApproval } from '../../../plugins/contracts/index.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import Icon from '../../core/components/Icon.svelte'
  import { showToast } from '../../core/components/toasts.svelte.ts'
  import type { ActionError } from '../../core/service/client.ts'
  import { act, connection } from '../../core/service/transport.svelte.ts'
  import DecisionButtons from './DecisionButtons.svelte'
  import { denialNotes } from './denial-notes.ts'
  import { createInputGuard } from './input-guard.svelte.ts'
  import { escapeText } from './invisible-characters.ts'
  import QuestionField from './QuestionField.svelte'
  import RequestContent from './RequestContent.svelte'

  /** One instance shows one approval, so no answer, note or press carries over to the next. */
  interface Props {
    approval: PendingApproval
    isDeferred: boolean
    pendingCount: number
    onclose: (id: string) => void
  }

  const CLOSED_ERROR_CODES = ['approval_decided', 'approval_expired']
  /** Absorbs fractional scroll positions. */
  const SCROLL_TOLERANCE_PX = 4

  let { approval, isDeferred, pendingCount, onclose }: Props = $props()
  const guard = createInputGuard()
  const answers = new SvelteMap<string, string[]>()
  const questions = $derived(approval.questions ?? [])
  const canAllow = $derived(questions.every(({ id }) => answers.get(id)?.length))

  let isExpanded = $state(false)
  let scroller = $state<HTMLElement>()
  let scrollTop = $state(0)
  let viewportHeight = $state(0)
  let contentHeight = $state(0)
  let headerHeight = $state(0)
  let footerHeight = $state(0)
  const isScrollable = $derived(contentHeight - viewportHeight > SCROLL_TOLERANCE_PX)
  const hasContentBelow = $derived(contentHeight - scrollTop - viewportHeight > SCROLL_TOLERANCE_PX)

  /** Never retries: by the time a connection returns, the owner may have changed their mind. */
  async function sendDecision(decision: ApprovalDecision, message?: string): Promise<void> {
    const { id } = approval
    if (connection.isLost) throw new Error('Not sent: there is no connection. Decide again when it is back.')
    try {
      await act('approval.respond', { id, decision, message, answers: Object.fromEntries(answers) })
    } catch (error) {
      const { code, message: errorMessage } = error as ActionError
      if (code === 'unreachable') throw new Error('Backchannel did not answer. Check the connection, and decide again.')
      if (!CLOSED_ERROR_CODES.includes(code)) throw error
      showToast(errorMessage)
    }
    denialNotes.delete(id)
    onclose(id)
  }

  const decide = createAction(sendDecision, { hasInlineError: true })
  const isDisabled = $derived(!guard.isEnabled || decide.isPending)
</script>

<section
  class={{ expanded: isExpanded }}
  data-dock-card
  aria-label="Approval"
  aria-busy={decide.isPending}
  style:min-height="{headerHeight + footerHeight + Math.min(contentHeight, 40)}px"
>
  <header bind:offsetHeight={headerHeight}>
    <span class="symbol"><Icon icon={questions.length > 0 ? MessageCircleQuestionMark : ShieldQuestionMark} /></span>
    <h2><span role="alert">{escapeText(approval.title)}</span></h2>
    {#if pendingCount > 1}<span class="count muted small">1 of {pendingCount}</span>{/if}
    {#if isScrollable || isExpanded}
      <button
        class="icon resize"
        aria-label={isExpanded ? 'Collapse' : 'Expand'}
        onclick={() => (isExpanded = !isExpanded)}
      >
        <Icon icon={isExpanded ? Minimize2 : Maximize2} />
      </button>
    {/if}
  </header>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (A scrollable region must be reachable by keyboard.) -->
  <div
    class="scroller"
    role="group"
    aria-label="Request"
    tabindex={isScrollable ? 0 : undefined}
    bind:this={scroller}
    bind:clientHeight={viewportHeight}
    onscroll={({ currentTarget }) => (scrollTop = currentTarget.scrollTop)}
  >
    <div class="content" bind:offsetHeight={contentHeight}>
      <RequestContent request={approval} />
      {#each questions as question, index (index)}
        <QuestionField
          {question}
          {guard}
          {isDisabled}
          isImmediate={questions.length === 1 && !question.allowsMultiple}
          onchange={(values) => answers.set(question.id, values)}
          onsubmit={() => canAllow && guard.isEnabled && decide('allow')}
        />
      {/each}
    </div>
  </div>
  <footer bind:offsetHeight={footerHeight}>
    {#if hasContentBelow}
      <button
        class="more outlined"
        data-repeatable
        onclick={() => scroller?.scrollBy({ top: viewportHeight * 0.8, behavior: 'smooth' })}
      >
        <Icon icon={ArrowDown} size={14} />More below
      </button>
    {/if}
    {#if isDeferred}
      <p class="muted small" role="status">
        Declined for now, so that the goal could go on. If you {questions.length > 0 ? 'answer' : 'allow'} it, the agent is
        told.
      </p>
    {/if}
    {#if decide.error}<p class="error-message" role="alert">{decide.error}</p>{/if}
    <DecisionButtons request={approval} {guard} {isDisabled} {canAllow} ondecide={decide} />
  </footer>
</section>

<style>
  /* Shrinks before the other bars do, by scrolling its content, so that the buttons stay on screen. */
  section {
    display: flex;
    flex-direction: column;
    flex-shrink: 1000;
    border-radius: 12px;
    background: var(--panel);
    box-shadow: inset 0 0 0 1px var(--warn);
    font-size: 14px;
    overflow-wrap: anywhere;
  }

  /* Covers the app, whose bounds follow the on-screen keyboard. */
  section.expanded {
    position: absolute;
    z-index: 4;
    inset: 0;
    margin: 0;
    padding: env(safe-area-inset-top) max(0px, 50% - 550px) env(safe-area-inset-bottom);
    border-radius: 0;
    box-shadow: none;
  }

  /* Keeps its hit area without adding height to the header. */
  .resize {
    margin: calc((1lh - var(--target)) / 2) -10px;
    margin-left: 0;
  }

  header {
    display: flex;
    flex: none;
    align-items: start;
    gap: 8px;
    padding: 10px 12px 8px;
  }

  .symbol {
    display: flex;
    flex: none;
    align-items: center;
    height: 1lh;
    color: var(--warn);
  }

  h2 {
    flex: 1;
    max-height: 3.5lh;
    overflow-y: auto;
    font-size: inherit;
  }

  .count {
    flex: none;
  }

  .scroller {
    flex: auto;
    overflow-y: auto;
    overscroll-behavior: contain;
  }

  .content {
    display: grid;
    gap: 8px;
    padding: 0 12px;
  }

  footer {
    position: relative;
    display: grid;
    flex: none;
    gap: 8px;
    padding: 10px 12px 12px;
  }

  .more {
    position: absolute;
    right: 20px;
    bottom: calc(100% + 6px);
    min-height: 28px;
    border-radius: 14px;
    box-shadow: var(--shadow);
    font-size: 13px;
  }
</style>
