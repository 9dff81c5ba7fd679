<script lang="ts">
  import { onMount, untrack } from 'svelte'
  import { EFFECTIVE_TIMES } from '../../core/chat/effective-times.ts'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import Dialog from '../../core/components/Dialog.svelte'
  import type { DialogProps } from '../../core/components/dialogs.ts'
  import { showToast } from '../../core/components/toasts.svelte.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import AgentFields from './AgentFields.svelte'
  import { AgentForm } from './agent-form.svelte.ts'

  /** The model, effort and access level of a chat that a live session manages. */
  let props: { chat: OpenChat } & DialogProps = $props()
  const { chat, close } = untrack(() => ({ ...props }))
  const { pairing: initialChoice, session } = chat.details
  const form = new AgentForm([], { ...initialChoice, access: session?.access })
  const loadAgents = createAction(async () => (form.agents = (await act('agent.list', {})).agents), {
    hasInlineError: true,
  })
  onMount(() => void loadAgents())

  async function saveChoice(): Promise<void> {
    const { model, effort, access } = form.options
    const chatId = chat.id
    const isAccessChanged = !!access && access !== session?.access
    const isModelChanged = model !== initialChoice?.model || effort !== initialChoice?.effort
    if (isModelChanged) {
      // The agent or another device may have changed the access level since the dialog opened.
      await act('pairing.update', { chatId, model, effort, access: chat.details.pairing?.access })
    }
    const modelTime = EFFECTIVE_TIMES[chat.details.terminal?.isOpen ? 'after_terminal' : 'next_turn']
    const sentences = isModelChanged ? [`The model applies ${modelTime}.`] : []
    if (isAccessChanged) {
      const { appliesFrom } = await act('session.setAccess', { chatId, access })
      sentences.unshift(`The access level applies ${EFFECTIVE_TIMES[appliesFrom]}.`)
    }
    if (sentences.length > 0) showToast(sentences.join(' '))
    close()
  }
  const submitForm = createAction(saveChoice, { hasInlineError: true })
</script>

<Dialog title="Model and access" {close} errorMessage={loadAgents.error ?? submitForm.error} isSticky>
  <AgentFields {form} />
  {#snippet buttons()}
    <button onclick={close}>Cancel</button>
    <button class="primary" aria-busy={submitForm.isPending} onclick={submitForm}>Save</button>
  {/snippet}
</Dialog>
