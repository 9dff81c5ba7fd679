<script lang="ts">
  import type { ListedModule } from '../../../plugins/contracts/index.ts'
  import ScreenHeader from '../components/ScreenHeader.svelte'
  import MountedModule from './MountedModule.svelte'

  /** Without `module`, reports that no module has the current path. */
  let { module }: { module?: ListedModule } = $props()
</script>

<ScreenHeader><h1>{module?.title ?? 'No such page'}</h1></ScreenHeader>
<div class="page">
  <div class="column">
    {#if module}
      <MountedModule {module} />
    {:else}
      <p class="muted">Its plugin is not running. <a href="/settings/plugins">See the plugins</a></p>
    {/if}
  </div>
</div>
