import type { ActionInput, ActionOutput } from '../../contracts/index.ts'
import { countCommits, findPushRemote } from './git/repository.ts'
import type { ChatState } from './inspector.ts'
import { createNoWorktreeError } from './locations.ts'

const MAX_LISTED_COMMITS = 20
const MAX_SUBJECT_LENGTH = 200

/** For a push, it omits the commits of the remote's branches as last fetched. */
export async function listCommits(
  { checkout, scan }: ChatState,
  target: ActionInput<'changes.listCommits'>['target'],
): Promise<ActionOutput<'changes.listCommits'>> {
  const { repository, worktree } = checkout
  if (target !== 'branch' && !worktree) throw createNoWorktreeError()
  const tip = target === 'base' ? await checkout.resolveBase() : scan.head
  if (!tip) return { commits: [], commitCount: 0 }
  const remote = findPushRemote(scan.config, target === 'base' ? worktree?.baseBranch : scan.branch)
  const excludedRevision = target === 'merge' ? `refs/heads/${worktree!.baseBranch}` : `--remotes=${remote ?? '*'}`
  const revisions = [tip, '--not', excludedRevision]
  const flags = ['--ignore-missing', '--no-commit-header', '--format=%H %s', `--max-count=${MAX_LISTED_COMMITS}`]
  const [{ text }, commitCount] = await Promise.all([
    repository.read(['rev-list', ...flags, ...revisions, '--']),
    countCommits(repository, revisions),
  ])
  const commits = (text ? text.split('\n') : []).map((line) => ({
    id: line.slice(0, tip.length),
    subject: line.slice(tip.length + 1).slice(0, MAX_SUBJECT_LENGTH),
  }))
  return { commits, commitCount, tip }
}
