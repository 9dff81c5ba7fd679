<script lang="ts">
  import { untrack } from 'svelte'
  import { createAction } from '../../core/components/action.svelte.ts'
  import { findObstacle, isSubscribed, subscribe, unsubscribe } from './subscription.ts'

  let obstacle = $state<string>()
  let isOn = $state<boolean>()

  const updateSubscription = createAction(
    async (change?: () => Promise<void>) => {
      await change?.()
      obstacle = findObstacle()
      isOn = obstacle ? undefined : await isSubscribed()
    },
    { hasInlineError: true },
  )
  $effect(() => void untrack(updateSubscription))
</script>

<section class="card status-card" aria-label="Push notifications">
  <div role="status">
    <strong>Push on this device</strong>
    <p class="small muted">
      {obstacle ??
        (isOn ? 'On. You are notified here, also while the app is closed.' : 'Off. It needs no other service.')}
    </p>
    {#if updateSubscription.error}<p class="small error-message">{updateSubscription.error}</p>{/if}
  </div>
  {#if isOn !== undefined}
    <button
      class={isOn ? 'outlined' : 'primary'}
      disabled={updateSubscription.isPending}
      onclick={() => updateSubscription(isOn ? unsubscribe : subscribe)}
    >
      {isOn ? 'Turn off' : 'Turn on'}
    </button>
  {/if}
</section>
