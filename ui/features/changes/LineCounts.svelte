<script lang="ts">
  let { additions, deletions }: { additions: number; deletions: number } = $props()
</script>

<span class="counts"><span class="additions">+{additions}</span> <span class="deletions">−{deletions}</span></span>

<style>
  .counts {
    flex: none;
    font-variant-numeric: tabular-nums;
    white-space: nowrap;
  }

  .additions {
    color: light-dark(#116b32, var(--good));
  }

  .deletions {
    color: var(--bad);
  }
</style>
