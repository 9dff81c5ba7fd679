<script lang="ts">
  import { MessageSquare } from 'lucide'
  import type { ListedFile } from '../../../plugins/contracts/index.ts'
  import Icon from '../../core/components/Icon.svelte'
  import { formatCount } from '../../core/components/amounts.ts'
  import { listFileNotes } from './describe-file.ts'
  import { formatPath, splitPath } from './format.ts'
  import LineCounts from './LineCounts.svelte'

  interface Props {
    file: ListedFile
    hasChangedSinceOpened: boolean
    commentCount?: number
  }

  /** The content of a row in a list of files. */
  let { file, hasChangedSinceOpened, commentCount = 0 }: Props = $props()
  const { directory, name } = $derived(splitPath(file.path))
  const details = $derived(
    [directory, ...listFileNotes(file), !file.isUncommitted && 'committed'].filter(Boolean).join(' · '),
  )
</script>

<span
  class={['status', file.status, { conflicted: file.isConflicted }]}
  role="img"
  aria-label={file.status}
  title={file.status}
>
  {file.isConflicted ? '!' : file.status.charAt(0).toUpperCase()}
</span>
<span class="path" title={formatPath(file.path)}>
  <span class="name one-line">{name}</span>
  {#if details || hasChangedSinceOpened}<span class="details one-line muted">
      {#if hasChangedSinceOpened}<span class="changed">changed since you opened it</span>{details &&
          ' · '}{/if}{details}
    </span>{/if}
</span>
{#if commentCount > 0}
  <span class="comments" role="img" aria-label={formatCount(commentCount, 'comment')}>
    <Icon icon={MessageSquare} size={13} />{commentCount}
  </span>
{/if}
{#if file.additions + file.deletions > 0}
  <span class="counts"><LineCounts additions={file.additions} deletions={file.deletions} /></span>
{/if}

<style>
  .status {
    flex: none;
    width: 14px;
    color: var(--muted);
    font: 600 12px var(--mono);
    text-align: center;
  }

  .added {
    color: var(--good);
  }

  .deleted,
  .conflicted {
    color: var(--bad);
  }

  .path {
    display: grid;
    flex: 1;
    text-align: left;
  }

  .name {
    font-size: 14px;
    line-height: 20px;
  }

  .details {
    font-size: 12px;
    line-height: 16px;
  }

  .changed {
    color: var(--warn);
  }

  .comments,
  .counts {
    display: flex;
    flex: none;
    align-items: center;
    gap: 3px;
    color: var(--accent);
    font-size: 12px;
  }
</style>
