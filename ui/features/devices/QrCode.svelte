<script lang="ts">
  import { encode } from 'uqr'

  let { text }: { text: string } = $props()

  const { size, data } = $derived(encode(text, { border: 4, ecc: 'M' }))
  const path = $derived(data.flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : ''))).join(''))
</script>

<svg viewBox="0 0 {size} {size}" role="img" aria-label="QR code of the pairing link" shape-rendering="crispEdges">
  <path d={path} />
</svg>

<style>
  /* Black on white in both themes, because some scanners cannot read an inverted code. */
  svg {
    justify-self: center;
    width: 240px;
    border-radius: 10px;
    background: #fff;
    fill: #000;
  }
</style>
