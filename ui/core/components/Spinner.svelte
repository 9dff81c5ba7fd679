<script lang="ts">
  let { size = 12 }: { size?: number } = $props()
</script>

<span aria-hidden="true" style:width="{size}px" style:height="{size}px"></span>

<style>
  span {
    display: block;
    flex: none;
    border: 1.5px solid;
    border-right-color: transparent;
    border-radius: 50%;
    animation: turn 1s linear infinite;
  }

  @keyframes turn {
    to {
      rotate: 1turn;
    }
  }
</style>
