<script lang="ts">
  import type { Snippet } from 'svelte'

  /** `children` are the second line. */
  let { title, children }: { title: string; children: Snippet } = $props()
</script>

<div>
  <h2 class="one-line" {title}>{title}</h2>
  <p class="one-line muted small">{@render children()}</p>
</div>

<style>
  div {
    flex: 1;
  }

  h2 {
    font-size: 15px;
    font-weight: 600;
    line-height: 20px;
  }

  p {
    line-height: 18px;
  }
</style>
