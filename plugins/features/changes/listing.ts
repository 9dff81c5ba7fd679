import type { ChangeList, ChangeScope, ChangeSummary, ListedFile } from '../../contracts/index.ts'
import type { FileChange } from './git/diff.ts'
import { findOperation, findPushRemote } from './git/repository.ts'
import type { ChatState } from './inspector.ts'

const MAX_LISTED_FILES = 5000
const CONTENT_ID_LENGTH = 16

export type ChangeTotals = Omit<ChangeSummary, 'commentCount'>

export async function listScopeChanges(
  { checkout, scan, bases }: ChatState,
  scope: ChangeScope,
): Promise<FileChange[]> {
  const isClean = bases[scope] === scan.head && scan.entries.length === 0
  return isClean ? [] : checkout.compareTrees(bases[scope], scan.tree, scan.delta)
}

export const listPreexistingChanges = ({ checkout, baseline }: ChatState): Promise<FileChange[]> =>
  checkout.compareTrees(baseline.startHead, baseline.startTree)

/** Returns a test for whether a change shares a path with one of `changes`. */
export function createPathMatcher(changes: Pick<FileChange, 'rawPaths'>[]): (change: FileChange) => boolean {
  const paths = new Set(changes.flatMap(({ rawPaths }) => rawPaths))
  return ({ rawPaths }) => rawPaths.some((path) => paths.has(path))
}

export async function buildChangeList(state: ChatState, scope: ChangeScope): Promise<ChangeList> {
  const { checkout, scan, unmergedCommitCount } = state
  const [changes, chatChanges, uncommittedChanges, preexistingChanges] = await Promise.all([
    listScopeChanges(state, scope),
    listScopeChanges(state, 'chat'),
    listScopeChanges(state, 'uncommitted'),
    listPreexistingChanges(state),
  ])
  const isUncommitted = createPathMatcher(uncommittedChanges)
  const wasChangedBefore = createPathMatcher(preexistingChanges)
  const isChangedInChat = createPathMatcher(preexistingChanges.length > 0 ? chatChanges : [])
  const isConflicted = createPathMatcher(
    scan.entries.filter((entry) => entry.isConflicted).map(({ rawPath }) => ({ rawPaths: [rawPath] })),
  )
  const buildListedFile = (change: FileChange): ListedFile => ({
    ...change.file,
    contentId: change.newObjectId?.slice(0, CONTENT_ID_LENGTH),
    isUncommitted: isUncommitted(change),
    isConflicted: isConflicted(change) || undefined,
    wasChangedBefore: wasChangedBefore(change) || undefined,
  })

  return {
    directory: checkout.directory,
    rootDirectory: checkout.repository.root,
    branch: scan.branch,
    revision: scan.revision,
    files: changes.slice(0, MAX_LISTED_FILES).map(buildListedFile),
    fileCount: changes.length,
    uncommittedCount: uncommittedChanges.length,
    preexistingPaths: uncommittedChanges
      .filter((change) => wasChangedBefore(change) && !isChangedInChat(change))
      .slice(0, MAX_LISTED_FILES)
      .map(({ file }) => file.path),
    operation: findOperation(checkout.repository),
    worktree: checkout.worktree && { baseBranch: checkout.worktree.baseBranch, unmergedCommitCount },
    remote: findPushRemote(scan.config, scan.branch),
  }
}

export async function buildTotals(state: ChatState): Promise<ChangeTotals> {
  const changes = await listScopeChanges(state, 'chat')
  return {
    branch: state.scan.branch,
    isWorktree: !!state.checkout.worktree,
    state: 'ready',
    revision: state.scan.revision,
    fileCount: changes.length,
    additions: changes.reduce((sum, { file }) => sum + file.additions, 0),
    deletions: changes.reduce((sum, { file }) => sum + file.deletions, 0),
  }
}
