<script lang="ts">
  import { MessageSquareX } from 'lucide'
  import type { ApprovalDecision, PendingApproval } from '../../../plugins/contracts/index.ts'
  import Icon from '../../core/components/Icon.svelte'
  import { isComposing } from '../../core/components/keys.ts'
  import { denialNotes } from './denial-notes.ts'
  import type { InputGuard } from './input-guard.svelte.ts'
  import { escapeCommand } from './invisible-characters.ts'

  interface Props {
    request: PendingApproval
    guard: InputGuard
    isDisabled: boolean
    /** False while a question has no answer. */
    canAllow: boolean
    ondecide: (decision: ApprovalDecision, message?: string) => void
  }

  let { request, guard, isDisabled, canAllow, ondecide }: Props = $props()
  const scopeId = $props.id()
  const note = $derived(denialNotes.get(request.id))

  function cancelNote(): void {
    denialNotes.delete(request.id)
    guard.restartDelay()
  }

  function handleNoteKeyDown(event: KeyboardEvent): void {
    if (isComposing(event)) return
    if (event.key === 'Enter') ondecide('deny', note)
    if (event.key === 'Escape') cancelNote()
  }
</script>

{#snippet decisionButton(decision: ApprovalDecision, label: string, className: string)}
  {#if request.decisions.includes(decision)}
    <button
      class={className}
      aria-describedby={decision === 'allow_for_chat' ? scopeId : undefined}
      disabled={isDisabled || (decision !== 'deny' && !canAllow)}
      onclick={guard.guardClick(() => ondecide(decision, note))}
    >
      {label}
    </button>
  {/if}
{/snippet}

{#if note !== undefined}
  <input
    dir="auto"
    maxlength="10000"
    aria-label="Note to the agent"
    placeholder="What should the agent do instead?"
    enterkeyhint="send"
    bind:value={() => note, (text) => denialNotes.set(request.id, text ?? '')}
    onkeydown={handleNoteKeyDown}
    {@attach (input) => input.focus()}
  />
  <div class="buttons">
    <button class="outlined" onclick={cancelNote}>Cancel</button>
    {@render decisionButton('deny', 'Deny', 'primary')}
  </div>
{:else}
  {#if request.decisions.includes('allow_for_chat')}
    <p class="scope muted small" id={scopeId}>
      “Allow for this chat” covers:
      {#if request.chatScope}<b>{escapeCommand(request.chatScope)}</b>{:else}
        similar requests, as the agent defines them
      {/if}
    </p>
  {/if}
  <div class="buttons">
    {@render decisionButton('deny', 'Deny', 'outlined')}
    {#if request.decisions.includes('deny')}
      <button
        class="note outlined"
        aria-label="Deny with a note"
        disabled={isDisabled}
        onclick={() => denialNotes.set(request.id, '')}
      >
        <span class="note-icon"><Icon icon={MessageSquareX} /></span><span class="note-label">Deny with a note</span>
      </button>
    {/if}
    {@render decisionButton('allow_for_chat', 'Allow for this chat', 'outlined')}
    {@render decisionButton('allow', request.questions?.length ? 'Send answer' : 'Allow', 'primary')}
  </div>
{/if}

<style>
  .scope {
    max-height: 3.5lh;
    overflow-y: auto;
  }

  b {
    color: var(--text);
    font-weight: 500;
    white-space: pre-wrap;
  }

  input {
    min-height: var(--target);
  }

  .buttons {
    display: flex;
    justify-content: end;
    gap: 8px;
  }

  button {
    min-width: 72px;
    transition: opacity 150ms;
  }

  .note {
    margin-right: auto;
  }

  .note-icon {
    display: none;
  }

  /* One row, so that the card leaves room for the transcript. */
  @media (max-width: 500px) {
    .buttons {
      flex-wrap: wrap;
      gap: 6px;
    }

    button {
      flex: auto;
      min-width: 60px;
      padding-inline: 8px;
    }

    .note {
      flex: none;
      min-width: var(--target);
      margin: 0;
    }

    .note-icon {
      display: flex;
    }

    .note-label {
      display: none;
    }
  }
</style>
