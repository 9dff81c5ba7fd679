import { BackchannelError } from '../../../kernel/index.ts'
import type { ActionInput, ActionOutput } from '../../contracts/index.ts'
import { findPushRemote } from './git/repository.ts'
import { formatOutput } from './git/run.ts'
import { assertNoOperation, requireBranch } from './guards.ts'
import type { ChatState } from './inspector.ts'
import { createNoWorktreeError } from './locations.ts'

export async function pushBranch(
  state: ChatState,
  { target, expectedTip }: ActionInput<'changes.push'>,
): Promise<ActionOutput<'changes.push'>> {
  const { checkout, scan } = state
  const { write } = checkout.repository
  assertNoOperation(checkout.repository)
  const branch = target === 'base' ? checkout.worktree?.baseBranch : requireBranch(state)
  if (!branch) throw createNoWorktreeError()
  const commit = target === 'base' ? await checkout.resolveBase() : scan.head
  if (!commit) throw new BackchannelError('conflict', 'no_changes', `The branch ${branch} has no commits.`)
  if (target === 'base' && !expectedTip)
    throw new BackchannelError('invalid', 'invalid_input', 'expectedTip is required if target is "base".')
  if (expectedTip && expectedTip !== commit) {
    const message = `${branch} changed after you looked at its commits. Review them again, then retry.`
    throw new BackchannelError('conflict', 'stale_revision', message)
  }
  const remote = findPushRemote(scan.config, branch)
  if (!remote) {
    const message = 'The repository has no default remote. Add one with git remote add origin URL.'
    throw new BackchannelError('conflict', 'no_remote', message)
  }
  // The commit rather than the branch, which the agent may advance meanwhile.
  const result = await checkout.writeWithHooks(['push', '--quiet', '--', remote, `${commit}:refs/heads/${branch}`], {
    allowedExitCodes: 'any',
  })
  if (result.exitCode !== 0) {
    const output = formatOutput(result).replaceAll(/(?<=:\/\/)[^\s/]+@/g, '')
    throw new BackchannelError('conflict', 'push_failed', `${branch} was not pushed to ${remote}. Git said:\n${output}`)
  }
  if (!scan.config.has(`branch.${branch}.remote`)) {
    await write(['config', `branch.${branch}.remote`, remote])
    await write(['config', `branch.${branch}.merge`, `refs/heads/${branch}`])
  }
  return { remote, branch }
}
