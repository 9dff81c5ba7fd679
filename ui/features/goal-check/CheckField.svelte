<script lang="ts">
  import { onMount } from 'svelte'
  import type { ActionOutput, GoalForm } from '../../../plugins/contracts/index.ts'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import { act } from '../../core/service/transport.svelte.ts'

  let { chat, goalForm }: { chat: OpenChat; goalForm: GoalForm } = $props()
  let defaults = $state.raw<ActionOutput<'goal.getCheckDefaults'>>()
  const command = $derived(goalForm.getOption('checkCommand') as string | undefined)

  const loadDefaults = createAction(async () => {
    defaults = await act('goal.getCheckDefaults', { chatId: chat.id })
    if (goalForm.isNew && command === undefined && defaults.checkCommand)
      goalForm.setOption('checkCommand', defaults.checkCommand)
  })
  onMount(() => void loadDefaults())
</script>

<div class="field">
  <label class="field">
    Check command
    <input
      placeholder="None, so the goal is not verified"
      maxlength="2000"
      autocapitalize="off"
      autocomplete="off"
      spellcheck="false"
      value={command ?? ''}
      oninput={({ currentTarget }) => goalForm.setOption('checkCommand', currentTarget.value)}
    />
  </label>
  <span class="muted">
    It must pass before the goal completes. It runs code that the agent may have edited, outside the agent's sandbox.
    {#if command && defaults && !defaults.directory}
      This chat has no directory yet: unless Backchannel starts its agent, assign it to a project.
    {/if}
  </span>
</div>

<style>
  input:not(:placeholder-shown) {
    font-family: var(--mono);
  }
</style>
