<script lang="ts">
  import type { GoalForm } from '../../../plugins/contracts/index.ts'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { act } from '../../core/service/transport.svelte.ts'

  let { goalForm }: { chat: OpenChat; goalForm: GoalForm } = $props()
  const reviewer = $derived((goalForm.getOption('reviewerAgent') as string | undefined) ?? '')
</script>

{#await act('goal.listReviewers', {}) then { agents }}
  {#if agents.length > 0 || reviewer}
    <label class="field">
      Reviewer
      <select
        value={reviewer}
        onchange={({ currentTarget }) => goalForm.setOption('reviewerAgent', currentTarget.value)}
      >
        <option value="">None</option>
        {#each agents as { name, title } (name)}<option value={name}>{title}</option>{/each}
        {#if reviewer && !agents.some(({ name }) => name === reviewer)}
          <option value={reviewer}>{reviewer} (not installed)</option>
        {/if}
      </select>
    </label>
  {/if}
{:catch}
  <p class="error-message">The reviewers could not be loaded. Open this dialog again.</p>
{/await}
