<script lang="ts">
  import { ChevronLeft } from 'lucide'
  import type { Snippet } from 'svelte'
  import Icon from './Icon.svelte'

  let { children }: { children: Snippet } = $props()
</script>

<header class="screen-header">
  <a class="button icon narrow-only back" href="/chats" aria-label="All chats"><Icon icon={ChevronLeft} size={24} /></a>
  {@render children()}
</header>

<style>
  header :global(h1) {
    font-size: 15px;
    font-weight: 600;
    line-height: 20px;
  }

  .back {
    margin-left: -16px;
  }
</style>
