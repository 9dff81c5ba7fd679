<script lang="ts">
  import { session } from '../service/session.svelte.ts'

  let link = $state('')

  function submitLink(event: SubmitEvent): void {
    event.preventDefault()
    session.signIn(link)
  }
</script>

<main>
  <img src="/icon.svg" alt="" width="56" height="56" />
  <h1>Backchannel</h1>
  {#if session.pairingError}<p class="rejected" role="alert">{session.pairingError}</p>
  {:else if session.wasRejected}<p class="rejected" role="alert">That link is not valid for this Backchannel.</p>
  {:else if session.isSignedOut}<p role="status">
      You are signed out, because this browser’s access was revoked. Your drafts and unsent messages return when you
      sign in.
    </p>{/if}
  <p class="muted">
    On the computer where Backchannel runs, run <code>backchannel device pair</code> and enter its code, or
    <code>backchannel chat</code> and paste its private link.
  </p>
  <form onsubmit={submitLink}>
    <input
      type="password"
      aria-label="Pairing code or private link"
      placeholder="Pairing code or private link"
      autocomplete="off"
      required
      bind:value={link}
    />
    <button class="primary">Open</button>
  </form>
</main>

<style>
  main {
    display: grid;
    justify-items: center;
    gap: 12px;
    max-width: 400px;
    margin: 18dvh auto 0;
    padding: 20px;
    text-align: center;
  }

  h1 {
    font-size: 22px;
  }

  .rejected {
    color: var(--bad);
  }

  code {
    font: 14px var(--mono);
    white-space: nowrap;
  }

  form {
    display: flex;
    gap: 8px;
    width: 100%;
    margin-top: 8px;
  }

  input {
    flex: 1;
  }
</style>
