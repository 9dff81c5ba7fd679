// Wakes an idle thread with `codex queue`.
import type { Kernel } from '../../../../kernel/index.ts'
import type { Wake, WakeOutcome } from '../../../contracts/index.ts'
import { buildChildEnvironment } from '../../../lib/child-environment.ts'
import { isProgramInstalled } from '../../../lib/client-setup.ts'
import type { RpcClient } from '../rpc-client.ts'

const QUEUE_TIMEOUT_MS = 30_000

interface QueuedSubmission {
  id: string
  input: { text?: string }[]
}

/** After an interrupted turn the daemon pauses the thread's queue. Otherwise it has already started `prompt`. */
async function startIfPaused(client: RpcClient, threadId: string, prompt: string): Promise<void> {
  const { data } = await client.sendRequest<{ data: QueuedSubmission[] }>('thread/queue/list', { threadId })
  const submission = data.find(({ input }) => input[0]?.text === prompt)
  if (submission) await client.sendRequest('thread/queue/start', { threadId, queuedSubmissionId: submission.id })
}

export async function queuePrompt(
  kernel: Kernel,
  client: RpcClient,
  threadId: string,
  wake: Wake,
): Promise<WakeOutcome> {
  if (!isProgramInstalled('codex')) {
    return { kind: 'unsent', reason: 'needs_owner', message: "The program codex is not on the service's PATH." }
  }
  const { execa } = await import('execa')
  // Other users can read process arguments, and this prompt has none of the owner's text.
  const prompt = wake.commitNotification()
  const args = ['queue', '--thread', threadId, '--message', prompt]
  const result = await execa('codex', args, {
    env: buildChildEnvironment(kernel),
    stdin: 'ignore',
    timeout: QUEUE_TIMEOUT_MS,
    cancelSignal: wake.signal,
    killDescendants: true,
    reject: false,
  })
  if (!result.failed) {
    // Fails if a turn has started meanwhile, which also resumes the queue.
    startIfPaused(client, threadId, prompt).catch(() => {})
    return { kind: 'accepted' }
  }
  if (result.timedOut || result.isCanceled || result.isTerminated) {
    return { kind: 'uncertain', message: '`codex queue` was terminated before it confirmed the prompt.' }
  }
  const cause = result.stderr.trim().split('\n').at(-1) || result.shortMessage
  return { kind: 'unsent', reason: 'failed', message: `\`codex queue\` failed: ${cause}` }
}
