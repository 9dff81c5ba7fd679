<script lang="ts">
  import { Keyboard } from 'lucide'
  import { onMount } from 'svelte'
  import type { Setting } from '../../../plugins/contracts/index.ts'
  import Icon from '../components/Icon.svelte'
  import ScreenHeader from '../components/ScreenHeader.svelte'
  import { act } from '../service/transport.svelte.ts'
  import { service } from '../service/status.svelte.ts'
  import { router } from '../shell/router.svelte.ts'
  import { showShortcuts } from '../shell/shortcuts.ts'
  import { slots } from '../slots/registry.svelte.ts'
  import SlotOutlet from '../slots/SlotOutlet.svelte'
  import { restoreDrafts, saveDraftInBackground } from './drafts.svelte.ts'
  import PluginsPage from './PluginsPage.svelte'
  import SettingField from './SettingField.svelte'
  import { settingsStore } from './store.svelte.ts'
  import type { Schema } from './values.ts'

  const FIRST_PAGES = ['Chats & goals', 'Notifications', 'Projects']

  const settings = $derived(settingsStore.settings)
  let loadError = $state<string>()
  let query = $state('')
  const isReadOnly = $derived(service.status?.isConfigReadOnly)

  // `service.status` changes on every edit of the config file, including an external one.
  $effect(() => {
    if (!service.status) return
    const isAvailable = service.mayProvide('settings@1')
    settingsStore
      .update(async () => (isAvailable ? act('settings.get', {}) : { settings: [] }))
      .then(
        () => (loadError = undefined),
        (error: Error) => (loadError = error.message),
      )
  })

  onMount(() => restoreDrafts().forEach(saveDraftInBackground))

  const getPagePath = (page: string): string =>
    `/settings/${encodeURIComponent(page.toLowerCase().replaceAll(/[\s&.]+/g, '-'))}`
  const getPageRank = (page: string): number =>
    FIRST_PAGES.includes(page) ? FIRST_PAGES.indexOf(page) : FIRST_PAGES.length
  const pages = $derived([
    ...new Set([
      ...(settings ?? []).map(({ page }) => page).sort((a, b) => getPageRank(a) - getPageRank(b)),
      ...slots
        .listItems('settings')
        .filter(({ title }) => title)
        .map(({ title }) => title!),
      'Plugins',
    ]),
  ])
  const page = $derived(
    query.trim() ? undefined : (pages.find((pageTitle) => getPagePath(pageTitle) === router.path) ?? pages[0]),
  )

  function matchesQuery({ key, page, schema }: Setting): boolean {
    const { title, description } = schema as Schema
    const text = [key, page, title, description].join(' ').toLowerCase()
    return query
      .toLowerCase()
      .split(/\s+/)
      .every((word) => text.includes(word))
  }
  const visibleSettings = $derived(
    (settings ?? []).filter((setting) => (page ? setting.page === page : matchesQuery(setting))),
  )
</script>

<ScreenHeader>
  <h1>Settings</h1>
  <input type="search" aria-label="Search settings" placeholder="Search settings" bind:value={query} />
  <button class="icon" aria-label="Keyboard shortcuts" title="Keyboard shortcuts" onclick={showShortcuts}>
    <Icon icon={Keyboard} size={18} />
  </button>
</ScreenHeader>
<div class="page">
  <div class="column">
    {#if loadError}<p class="error-message" role="alert">{loadError}</p>{/if}
    {#if settings}
      <nav aria-label="Settings pages">
        {#each pages as pageTitle (pageTitle)}
          <a
            class="button"
            href={getPagePath(pageTitle)}
            aria-current={pageTitle === page ? 'page' : undefined}
            onclick={() => (query = '')}
            {@attach pageTitle === page && ((tab) => tab.scrollIntoView({ block: 'nearest', inline: 'center' }))}
          >
            {pageTitle}
          </a>
        {/each}
        {#each slots.listItems('page') as { key: path, title } (path)}
          {#if title}<a class="button" href={path}>{title}</a>{/if}
        {/each}
      </nav>
      {#if page}<SlotOutlet name="settings" key={page} />{/if}
      {#if isReadOnly && visibleSettings.length > 0}
        <p class="card small" role="status">
          The config file is read-only, so these cannot be changed here: {service.status?.configFile}
        </p>
      {/if}
      <fieldset disabled={isReadOnly}>
        {#each visibleSettings as setting (setting.key)}
          <SettingField {setting} />
        {/each}
      </fieldset>
      {#if page === 'Plugins'}<PluginsPage />{/if}
      {#if !page && visibleSettings.length === 0}<p class="muted">
          No setting matches this search. Try fewer words.
        </p>{/if}
    {/if}
  </div>
</div>

<style>
  h1 {
    flex: 1 0 auto;
    margin-right: 8px;
  }

  input {
    width: 220px;
  }

  nav {
    display: flex;
    flex-wrap: wrap;
    gap: 2px;
    margin-bottom: 16px;
    color: var(--muted);
  }

  /* The row extends over the page's padding, so that a clipped tab shows that it scrolls. */
  @media (max-width: 760px) {
    nav {
      flex-wrap: nowrap;
      margin-inline: -16px;
      padding-inline: 16px;
      overflow-x: auto;
    }
  }

  fieldset {
    padding: 0;
    border: 0;
  }

  .card {
    margin-bottom: 12px;
    overflow-wrap: anywhere;
  }

  [aria-current] {
    background: var(--accent-soft);
    color: var(--accent);
  }
</style>
