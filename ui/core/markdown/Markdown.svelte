<script lang="ts">
  import type { Attachment } from 'svelte/attachments'
  import { enhanceCodeBlocks } from './code-blocks.ts'
  import { foldText } from './fold.ts'
  import './markdown.css'
  import { markTerms } from './marks.ts'
  import { createDomNode } from './render.ts'
  import { buildMarkdownTree, buildPlainTree } from './tree.ts'

  interface Props {
    text: string
    /** Shows `text` as it is, without parsing it. */
    isPlain?: boolean
    /** The words of a search hit. They are marked, and the text is not folded. */
    markedTerms?: string[]
  }

  let { text, isPlain = false, markedTerms }: Props = $props()
  let isUnfolded = $state(false)
  // A prop is a getter of its parent's state. A derived value re-renders only when the text itself changes.
  const source = $derived(text)
  const terms = $derived(markedTerms)
  const buildTree = $derived(isPlain ? buildPlainTree : buildMarkdownTree)
  const fold = $derived(isUnfolded || terms ? undefined : foldText(source))

  function renderText(content: string): Attachment<HTMLElement> {
    return (element) => {
      element.replaceChildren(...buildTree(content).map(createDomNode))
      if (terms) markTerms(element, terms)
      return enhanceCodeBlocks(element)
    }
  }
</script>

<div class="markdown" {@attach renderText(fold?.head ?? source)}></div>
{#if fold}
  <div class="fold">
    <button class="outlined" onclick={() => (isUnfolded = true)}>
      Show all {source.length.toLocaleString()} characters
    </button>
  </div>
  <div class="markdown" {@attach renderText(fold.tail)}></div>
{/if}

<style>
  .fold {
    display: flex;
    align-items: center;
    gap: 8px;
    margin: 8px 0;
  }

  .fold::before,
  .fold::after {
    flex: 1;
    border-top: 1px dashed var(--muted);
    content: '';
  }
</style>
