<script lang="ts">
  import type { Snippet } from 'svelte'
  import type { Message } from '../../../plugins/contracts/index.ts'
  import Markdown from '../markdown/Markdown.svelte'
  import { ROLE_LABELS } from './export.ts'
  import { getMarkedTermsLookup } from './marked-terms.ts'

  interface Props {
    role: Message['role']
    text: string
    seq?: number
    label?: string
    /** Rendered before the text. */
    quote?: Snippet
    /** Replaces the text, which it receives as a snippet. */
    content?: Snippet<[Snippet]>
    /** Metadata rendered after the text, such as the time and receipt. */
    meta: Snippet
    /** Rendered beside the bubble on hover or focus. */
    tools?: Snippet
    children?: Snippet
  }

  let { role, text, seq, label, quote, content, meta, tools, children }: Props = $props()
  const findMarkedTerms = getMarkedTermsLookup()
  // Rendered on first hover or focus, because hidden buttons would dominate the cost of opening a chat.
  let hasTools = $state(false)
  const showTools = (): boolean => (hasTools = true)
</script>

{#snippet markdown()}<Markdown {text} isPlain={role === 'warning'} markedTerms={findMarkedTerms(seq)} />{/snippet}

<!-- svelte-ignore a11y_no_noninteractive_tabindex (focus reveals the tools, by touch and by keyboard) -->
<article
  class={role}
  aria-label={ROLE_LABELS[role]}
  data-seq={seq}
  tabindex="0"
  onpointerenter={showTools}
  onfocusin={showTools}
>
  <div class="bubble">
    <div class="body">
      {#if label}<div class="label">{label}</div>{/if}
      {@render quote?.()}
      {#if content}{@render content(markdown)}{:else}{@render markdown()}{/if}
      {@render children?.()}
    </div>
    <div class="meta">{@render meta()}</div>
  </div>
  <div class="tools">
    {#if hasTools}{@render tools?.()}{/if}
  </div>
</article>

<style>
  article {
    display: flex;
    align-items: end;
    outline: 0;
  }

  article:focus-visible .bubble {
    outline: 2px solid var(--accent);
  }

  .bubble {
    display: flex;
    flex-wrap: wrap;
    align-items: end;
    gap: 0 10px;
    padding: 7px 12px;
    border-radius: 16px 16px 16px 5px;
    background: var(--bubble);
  }

  .body {
    flex: auto;
    max-width: 100%;
  }

  .user {
    flex-direction: row-reverse;
  }

  .user .bubble {
    border-radius: 16px 16px 5px;
    background: var(--accent-soft);
  }

  .warning .bubble {
    background: var(--warn-soft);
    color: var(--warn);
    font-size: 14px;
    overflow-wrap: anywhere;
  }

  .label {
    color: var(--accent);
    font-size: 12px;
    font-weight: 700;
  }

  .warning .label {
    color: inherit;
  }

  .meta {
    display: flex;
    align-items: center;
    gap: 4px;
    margin-left: auto;
    color: var(--muted);
    font-size: 11px;
    line-height: 18px;
  }

  .tools {
    display: flex;
    flex: none;
    min-width: var(--target);
    height: 32px;
    align-items: center;
    opacity: 0;
  }

  article:is(:hover, :focus-within) .tools {
    opacity: 1;
  }
</style>
