<script lang="ts">
  import { chatList } from '../../core/chats/list.svelte.ts'
  import { startNewChat } from '../../core/chats/new-chat.ts'
  import CopyableText from '../../core/components/CopyableText.svelte'
  import ScreenHeader from '../../core/components/ScreenHeader.svelte'
  import { act } from '../../core/service/transport.svelte.ts'
  import { service } from '../../core/service/status.svelte.ts'
  import Connections from './Connections.svelte'

  const hasNoChats = $derived(chatList.chats?.length === 0)
</script>

<ScreenHeader><h1>Connect an agent</h1></ScreenHeader>
<div class="page">
  <div class="column">
    <h2>{hasNoChats ? 'Your line is open. Now add an agent.' : 'Add another agent'}</h2>
    {#if service.mayProvide('automation@2')}
      <p class="start">
        <button class="primary" onclick={() => startNewChat()}>Start one from here</button><span class="muted">
          or connect one that you run yourself.
        </span>
      </p>
    {/if}
    <p class="muted">Any MCP client will do. Each of its conversations gets a chat here, as soon as it calls.</p>
    <div class="steps">
      {#if service.mayProvide('connections@2')}
        <Connections />
      {:else}
        {#await act('agent.connection', {}) then { url, token }}
          Add an MCP server of type Streamable HTTP at this secret address:
          <CopyableText text="{url}/{token}" />
        {:catch error}
          <p role="alert">{error.message}</p>
        {/await}
      {/if}
    </div>
    <p class="muted demo">
      No agent installed? Run <code>npm run demo</code> in your clone, or <code>backchannel demo</code>, to talk with a
      scripted one.
    </p>
  </div>
</div>

<style>
  h2 {
    margin: min(5vh, 3vw) 0 4px;
    font-size: 22px;
    line-height: 1.3;
  }

  .start {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 4px 10px;
    margin: 12px 0;
  }

  .steps {
    min-height: 300px;
    margin-top: 24px;
  }

  code {
    font: 13px/1.55 var(--mono);
  }

  .demo {
    margin-top: 28px;
    padding-top: 16px;
    border-top: 1px solid var(--line);
    font-size: 14px;
  }
</style>
