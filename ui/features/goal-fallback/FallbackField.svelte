<script lang="ts">
  import type { GoalForm } from '../../../plugins/contracts/index.ts'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { act } from '../../core/service/transport.svelte.ts'

  let { chat, goalForm }: { chat: OpenChat; goalForm: GoalForm } = $props()
  const selectedAgent = $derived((goalForm.getOption('fallbackAgent') as string | undefined) ?? '')
  const agentList = act('agent.list', {})
</script>

{#await agentList then { agents }}
  {const candidates = $derived(
    agents.filter(
      ({ name, canStart, isBound }) =>
        name === selectedAgent || (canStart && isBound && name !== chat.details.pairing?.agent),
    ),
  )}
  {#if selectedAgent || (chat.details.pairing && candidates.length > 0)}
    <label class="field">
      At a usage limit
      <select bind:value={() => selectedAgent, (agent) => goalForm.setOption('fallbackAgent', agent || null)}>
        <option value="">Wait for the reset</option>
        {#each candidates as { name, title } (name)}<option value={name}>Hand off to {title}</option>{/each}
        {#if selectedAgent && !candidates.some(({ name }) => name === selectedAgent)}
          <option value={selectedAgent}>Hand off to {selectedAgent} (not installed)</option>
        {/if}
      </select>
      {#if selectedAgent}
        <span class="muted small">That agent gets the goal, the chat's recent history and its directory.</span>
      {/if}
    </label>
  {/if}
{:catch error}
  <p class="error-message" role="alert">
    The fallback agents did not load. {error.message} Reopen this dialog to try again.
  </p>
{/await}
