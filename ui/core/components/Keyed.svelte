<script lang="ts" generics="Value">
  import { untrack, type Snippet } from 'svelte'

  /**
   * Renders `children` anew for each `value`, and passes it as a constant. Under a plain `{#key}` a prop stays a getter
   * of the parent's state, so a callback that outlives its component would read the next value.
   */
  let { value, children }: { value: Value; children: Snippet<[Value]> } = $props()
</script>

{#key value}
  {const constantValue = untrack(() => value)}
  {@render children(constantValue)}
{/key}
