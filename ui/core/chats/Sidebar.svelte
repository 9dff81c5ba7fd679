<script lang="ts">
  import { Plug, Puzzle, Search, Settings, SquarePen } from 'lucide'
  import SegmentedControl from '../components/SegmentedControl.svelte'
  import Icon from '../components/Icon.svelte'
  import { MODIFIER_KEY } from '../components/keys.ts'
  import { showSearchDialog } from '../search/dialogs.ts'
  import UnsentList from '../offline/UnsentList.svelte'
  import { connection } from '../service/transport.svelte.ts'
  import { service } from '../service/status.svelte.ts'
  import { slots } from '../slots/registry.svelte.ts'
  import SlotOutlet from '../slots/SlotOutlet.svelte'
  import ChatSection from './ChatSection.svelte'
  import { sidebar } from './grouping.svelte.ts'
  import { chatList } from './list.svelte.ts'
  import { startNewChat } from './new-chat.ts'

  $effect(() => {
    if (sidebar.grouping === 'projects' && chatList.chats) chatList.loadSection('recent')
  })
</script>

<nav aria-label="Chats">
  <header>
    <img src="/icon.svg" alt="" width="24" height="24" />
    <strong>Backchannel</strong>
    <button class="icon" aria-label="Search" title="Search ({MODIFIER_KEY}+K)" onclick={() => showSearchDialog()}>
      <Icon icon={Search} size={18} />
    </button>
    {#if service.mayProvide('pairing@2')}
      <button class="icon" aria-label="New chat" title="New chat" onclick={() => startNewChat()}>
        <Icon icon={SquarePen} size={18} />
      </button>
    {/if}
  </header>
  {#if service.mayProvide('projects@2')}
    <div class="grouping">
      <SegmentedControl
        label="Order"
        options={[
          ['recent', 'Recent'],
          ['projects', 'Projects'],
        ]}
        bind:value={sidebar.grouping}
      />
    </div>
  {/if}
  <div class="rows">
    {#each sidebar.sections as section, index (section.key)}
      <ChatSection {section} isFirst={index === 0} />
    {:else}
      {#if chatList.chats}<p class="muted small">
          No chats yet. One appears here as soon as an agent connects.
        </p>{:else if connection.isLost}<UnsentList />{/if}
    {/each}
  </div>
  <div class="modules">
    <SlotOutlet name="sidebar" />
    {#each slots.listItems('page') as { key: path, title, icon, isHome } (path)}
      {#if !icon && !isHome}<a class="button muted" href={path}><Icon icon={Puzzle} /> {title}</a>{/if}
    {/each}
  </div>
  <footer>
    <a class="button connect" href="/connect"><Icon icon={Plug} /> Connect an agent</a>
    {#each slots.listItems('page') as { key: path, title, icon } (path)}
      {#if icon}<a class="button icon" href={path} aria-label={title} {title}><Icon {icon} size={18} /></a>{/if}
    {/each}
    <a class="button icon" href="/settings" aria-label="Settings" title="Settings">
      <Icon icon={Settings} size={18} />
    </a>
  </footer>
</nav>

<style>
  nav {
    display: flex;
    flex: 1;
    flex-direction: column;
    background: var(--panel);
  }

  @media (min-width: 761px) {
    nav {
      flex: 0 0 300px;
      border-right: 1px solid var(--line);
    }
  }

  header {
    display: flex;
    flex: none;
    align-items: center;
    gap: 2px;
    height: 56px;
    padding: 0 8px 0 16px;
  }

  strong {
    flex: 1;
    margin-left: 8px;
  }

  .grouping {
    padding: 0 8px 8px;
  }

  .rows {
    flex: 1;
    padding: 0 8px;
    overflow-y: auto;
  }

  p {
    padding: 8px;
  }

  .modules {
    display: grid;
    flex: none;
    max-height: 40%;
    padding: 0 8px;
    overflow-y: auto;
  }

  .modules a {
    justify-content: start;
  }

  footer {
    display: flex;
    gap: 2px;
    padding: 8px 8px max(8px, env(safe-area-inset-bottom));
    color: var(--muted);
  }

  .connect {
    margin-right: auto;
  }
</style>
