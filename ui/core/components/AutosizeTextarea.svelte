<script lang="ts">
  interface Props {
    value: string
    label: string
    placeholder?: string
    describedBy?: string
    element?: HTMLTextAreaElement
    onkeydown?: (event: KeyboardEvent) => void
  }

  let { value = $bindable(), element = $bindable(), label, placeholder, describedBy, onkeydown }: Props = $props()
</script>

<!-- A hidden copy of the text sets the height, so that typing never forces a synchronous layout. -->
<div data-text="{value.slice(0, 4000)} ">
  <textarea
    rows="1"
    dir="auto"
    bind:value
    bind:this={element}
    aria-label={label}
    aria-describedby={describedBy}
    {placeholder}
    {onkeydown}></textarea>
</div>

<style>
  div {
    display: grid;
    flex: 1;
  }

  div::after,
  textarea {
    grid-area: 1 / 1;
    min-width: 0;
    max-height: 35dvh;
    padding: 10px 12px;
    font-size: 16px;
    line-height: 24px;
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }

  div::after {
    content: attr(data-text);
    overflow: hidden;
    visibility: hidden;
  }

  textarea {
    border: 0;
    outline: 0;
    background: none;
    resize: none;
  }
</style>
