// Shares one connection to Codex's daemon among the observed threads.
import type { Kernel } from '../../../../kernel/index.ts'
import type { TerminalAdapter, TerminalConnection } from '../../../contracts/index.ts'
import { RpcError, type RpcClient, type ServerMessage } from '../rpc-client.ts'
import { connectToDaemon } from './daemon.ts'
import { queuePrompt } from './queue.ts'
import { createThreadObserver, type DaemonThread, type ThreadObserver, type ThreadStatus } from './thread-observer.ts'

export function createTerminalAdapter(kernel: Kernel, signal: AbortSignal): TerminalAdapter {
  /** By the id of an observed thread, or of one of its subagents. */
  const observers = new Map<string, ThreadObserver>()
  let pendingClient: Promise<RpcClient | undefined> | undefined
  let onOpened: ((threadId: string) => void) | undefined

  async function readThread(client: RpcClient, threadId: string): Promise<DaemonThread | undefined> {
    try {
      return (await client.sendRequest<{ thread: DaemonThread }>('thread/read', { threadId })).thread
    } catch (error) {
      if (error instanceof RpcError) return undefined
      throw error
    }
  }

  /** Adds an active thread to the observer of its parent, if there is one. */
  async function observeSubagent(client: RpcClient, threadId: string): Promise<void> {
    const thread = await readThread(client, threadId)
    const observer = observers.get(thread?.parentThreadId ?? '')
    if (!thread || !observer || observers.has(threadId)) return
    observers.set(threadId, observer)
    observer.setStatus(threadId, thread.status)
  }

  function dispatchMessage(client: RpcClient, message: ServerMessage): void {
    const { threadId, status } = (message.params ?? {}) as { threadId?: string; status?: ThreadStatus }
    if (!threadId) return
    const observer = observers.get(threadId)
    if (message.method !== 'thread/status/changed' || !status) {
      // The daemon subscribes every client to a new subagent, which would keep that thread loaded.
      if (!observer && message.method === 'turn/completed') {
        client.sendRequest('thread/unsubscribe', { threadId }).catch(() => {})
      }
      return observer?.handleMessage(message)
    }
    if (observer) return observer.setStatus(threadId, status)
    if (status.type !== 'notLoaded') onOpened?.(threadId)
    if (status.type === 'active' && observers.size > 0) observeSubagent(client, threadId).catch(() => {})
  }

  async function openClient(): Promise<RpcClient | undefined> {
    const client = await connectToDaemon(signal)
    client?.setListener((message) => {
      try {
        dispatchMessage(client, message)
      } catch {
        // Only the terminal shows a request of an unknown form.
      }
      // An error response would answer the request for the terminal too.
      return true
    })
    return client
  }

  function handleDisconnect(): void {
    pendingClient = undefined
    for (const [threadId, observer] of observers) observer.setStatus(threadId, { type: 'notLoaded' })
  }

  function getClient(): Promise<RpcClient | undefined> {
    if (pendingClient) return pendingClient
    pendingClient = openClient()
    void pendingClient.then((client) => client?.closed).then(handleDisconnect, handleDisconnect)
    return pendingClient
  }

  async function connect(threadId: string): Promise<TerminalConnection | undefined> {
    const client = await getClient()
    const thread = client && (await readThread(client, threadId))
    if (!thread || thread.status.type === 'notLoaded' || thread.parentThreadId) return undefined
    const observer = createThreadObserver(client, thread)
    observers.set(threadId, observer)
    return {
      directory: thread.cwd,
      start: observer.start,
      respond: observer.respond,
      wake: (wake) => queuePrompt(kernel, client, threadId, wake),
      close() {
        observer.close()
        for (const [id, candidate] of observers) if (candidate === observer) observers.delete(id)
      },
    }
  }

  async function watchSessions(listener: (threadId: string) => void): Promise<void> {
    onOpened = listener
    const client = await getClient()
    const response = await client?.sendRequest<{ data: string[] }>('thread/loaded/list', {})
    for (const threadId of response?.data ?? []) listener(threadId)
  }

  return { connect, watchSessions }
}
