<script lang="ts">
  import { router } from '../shell/router.svelte.ts'

  /** Replaces a component whose code could not be fetched. */
  let { isPage }: { isPage: boolean } = $props()
</script>

<p class={['muted', { centered: isPage }]}>
  This {isPage ? 'page' : 'section'} did not load. <a href={router.path} target="_self">Try again</a>
</p>

<style>
  .centered {
    margin: auto;
  }
</style>
