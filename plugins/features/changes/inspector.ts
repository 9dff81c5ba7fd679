// Reads the state of a chat's files, and keeps the snapshots with which they are compared.
import { rm } from 'node:fs/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import { BackchannelError } from '../../../kernel/index.ts'
import type { ChangeScope } from '../../contracts/index.ts'
import { openCheckout, type Checkout } from './checkout.ts'
import type { ChangesDependencies } from './dependencies.ts'
import { buildTreeAtTime } from './git/earlier-tree.ts'
import { hasObject, pinTree, pruneObjects } from './git/object-store.ts'
import { countCommits, createNoRepositoryError } from './git/repository.ts'
import type { GitFactory } from './git/run.ts'
import type { Scan } from './git/scanner.ts'
import { findLocation, getSnapshotsDirectory, isCheckedOut } from './locations.ts'
import { createKeyedMutex } from './mutex.ts'
import type { Baseline } from './store.ts'

const MAX_OPEN_CHECKOUTS = 32
const PRUNE_INTERVAL_MS = 3_600_000
/** Keeps Git from competing with the agent while it builds its model request. */
const TURN_SCAN_DELAY_MS = 300

export interface ChatState {
  checkout: Checkout
  scan: Scan
  baseline: Baseline
  /** The tree or commit with which each scope compares `scan.tree`. */
  bases: Record<ChangeScope, string>
  unmergedCommitCount: number
}

interface OpenCheckout {
  checkout: Checkout
  /** The stored baseline's objects are known to exist. */
  isVerified?: boolean
  lastTree?: string
  prunedAt: number
}

export function createInspector(
  dependencies: Pick<ChangesDependencies, 'ctx' | 'db' | 'clock' | 'chat' | 'chatProjects' | 'store'>,
  createGit: GitFactory,
) {
  const { ctx, db, clock, chat, store } = dependencies
  const openCheckouts = new Map<string, OpenCheckout>()
  const queuedStates = new Map<string, Promise<ChatState>>()
  const turnScanDelays = new Map<string, AbortController>()
  const runExclusive = createKeyedMutex()

  async function acquireCheckout(chatId: string): Promise<OpenCheckout> {
    const location = findLocation(dependencies, chatId)
    if (!location) throw createNoRepositoryError('This chat has no project in a Git repository.')
    const { directory, worktree } = location
    if (worktree && !isCheckedOut(worktree)) {
      const message = `The worktree ${worktree.root} is missing. Restore it to continue on the branch ${worktree.branch}.`
      throw new BackchannelError('conflict', 'worktree_missing', message)
    }
    let entry = openCheckouts.get(chatId)
    if (entry?.checkout.directory !== directory) {
      const checkout = await openCheckout(createGit, location, getSnapshotsDirectory(ctx.kernel.home, chatId))
      entry = { checkout, prunedAt: clock.now() }
    }
    openCheckouts.delete(chatId)
    openCheckouts.set(chatId, entry)
    if (openCheckouts.size > MAX_OPEN_CHECKOUTS) openCheckouts.delete(openCheckouts.keys().next().value!)
    return entry
  }

  async function saveBaseline(chatId: string, baseline: Baseline): Promise<Baseline> {
    await db.write(() => chat.has(chatId) && store.saveBaseline(chatId, baseline))
    return baseline
  }

  /** A chat without a usable baseline, such as one that predates the repository, is compared with the current commit. */
  async function loadBaseline(chatId: string, entry: OpenCheckout, headTree: string): Promise<Baseline> {
    const { directory, objects } = entry.checkout
    const storedBaseline = store.findBaseline(chatId)
    if (storedBaseline?.directory !== directory)
      return saveBaseline(chatId, { directory, startHead: headTree, startTree: headTree, turnTree: null })
    if (entry.isVerified) return storedBaseline
    const findObject = async (id: string | null) => (id && (await hasObject(objects, id)) ? id : null)
    const startHead = (await findObject(storedBaseline.startHead)) ?? headTree
    const startTree = (await findObject(storedBaseline.startTree)) ?? startHead
    const turnTree = await findObject(storedBaseline.turnTree)
    const isIntact =
      startHead === storedBaseline.startHead &&
      startTree === storedBaseline.startTree &&
      turnTree === storedBaseline.turnTree
    const baseline = isIntact
      ? storedBaseline
      : await saveBaseline(chatId, { directory, startHead, startTree, turnTree })
    entry.isVerified = true
    return baseline
  }

  async function readState(chatId: string, entry: OpenCheckout, knownScan?: Scan): Promise<ChatState> {
    const { checkout } = entry
    // Not `Promise.all`, which would end the lock while the scan runs.
    const pendingBase = checkout.resolveBase()
    pendingBase.catch(() => {})
    const scan = knownScan ?? (await checkout.scan())
    const base = await pendingBase
    const headTree = scan.head ?? checkout.emptyTree
    const baseline = await loadBaseline(chatId, entry, headTree)
    const divergence = base && scan.head ? await checkout.getDivergence(base, scan.head) : undefined
    const { worktree, repository } = checkout
    // The merge base excludes what the agent merged in from the base branch.
    const start = divergence?.mergeBase ?? worktree?.startCommit ?? baseline.startTree
    const unmergedCommitCount =
      divergence?.unmergedCommitCount ??
      (worktree && scan.head ? await countCommits(repository, [scan.head, `^${start}`]) : 0)
    const bases = { chat: start, turn: baseline.turnTree ?? start, uncommitted: headTree }
    entry.lastTree = scan.tree
    return { checkout, scan, baseline, bases, unmergedCommitCount }
  }

  function withCheckout<T>(chatId: string, work: (entry: OpenCheckout) => Promise<T>): Promise<T> {
    return runExclusive(chatId, async () => {
      try {
        return await work(await acquireCheckout(chatId))
      } catch (error) {
        // The repository or the snapshots may have been replaced.
        openCheckouts.delete(chatId)
        throw error
      }
    })
  }

  /** Ends the delay of the chat's previous turn. */
  async function delayTurnScan(chatId: string): Promise<void> {
    const controller = new AbortController()
    turnScanDelays.get(chatId)?.abort()
    turnScanDelays.set(chatId, controller)
    await sleep(TURN_SCAN_DELAY_MS, undefined, { signal: controller.signal }).catch(() => {})
    if (turnScanDelays.get(chatId) === controller) turnScanDelays.delete(chatId)
  }

  return {
    /** Calls share a scan that has not started yet. */
    getState: (chatId: string): Promise<ChatState> =>
      queuedStates.getOrInsertComputed(chatId, () => {
        void runExclusive(chatId, async () => queuedStates.delete(chatId))
        return withCheckout(chatId, (entry) => readState(chatId, entry))
      }),

    recordChatStart: (chatId: string): Promise<ChatState> =>
      withCheckout(chatId, async (entry) => {
        const { objects, directory, emptyTree } = entry.checkout
        const scan = await entry.checkout.scan()
        const { head = emptyTree, tree, entries } = scan
        const isClean = entries.length === 0
        if (!isClean) await pinTree(objects, 'start', tree)
        await saveBaseline(chatId, { directory, startHead: head, startTree: isClean ? head : tree, turnTree: null })
        entry.isVerified = true
        return readState(chatId, entry, scan)
      }),

    /** Starts the scan of `recordTurnStart` at once, for a caller that would wait behind it. */
    endTurnScanDelay: (chatId: string): void => turnScanDelays.get(chatId)?.abort(),

    /** `startedAt` is wall-clock time, because it is compared with file timestamps. */
    recordTurnStart(chatId: string, startedAt: number): Promise<void> {
      const delay = delayTurnScan(chatId)
      return withCheckout(chatId, async (entry) => {
        await delay
        const { lastTree } = entry
        const { checkout, scan, baseline, bases } = await readState(chatId, entry)
        // The agent does not wait for this scan. A file that it has already changed is taken from the previous scan.
        const { repository, objects } = checkout
        const turnTree = await buildTreeAtTime(repository.root, objects, [lastTree ?? bases.turn, scan.tree], startedAt)
        if (turnTree !== baseline.turnTree) {
          await pinTree(objects, 'turn', turnTree)
          await saveBaseline(chatId, { ...baseline, turnTree })
        }
        if (clock.now() - entry.prunedAt < PRUNE_INTERVAL_MS) return
        entry.prunedAt = clock.now()
        await pinTree(objects, 'latest', scan.tree)
        await pruneObjects(objects)
      })
    },

    removeSnapshots: (chatId: string): Promise<void> =>
      runExclusive(chatId, async () => {
        openCheckouts.delete(chatId)
        await rm(getSnapshotsDirectory(ctx.kernel.home, chatId), { recursive: true, force: true })
      }),
  }
}

export function assertRevision(revision: string, expectedRevision: string): void {
  if (revision === expectedRevision) return
  const message = 'The files changed after you looked at them. Review the changes again, then retry.'
  throw new BackchannelError('conflict', 'stale_revision', message)
}
