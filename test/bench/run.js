// `npm run bench` runs all but the soaks. `npm run bench -- sizes 200` runs one part, here with 200 chats at most.
import { runAgentSoak } from './agent-soak.js'
import { timeBridge } from './bridge.js'
import { timeBrowser } from './browser.js'
import { timeChanges } from './changes.js'
import { timeConcurrentAgents, runSoak } from './concurrent-agents.js'
import { timeDevices } from './devices.js'
import { timeDiffs } from './diffs.js'
import { timeErasure } from './erasure.js'
import { timeEvents } from './events.js'
import { timeFiles } from './files.js'
import { timeFloor } from './floor.js'
import { timeHook } from './hook.js'
import { timeImport } from './import.js'
import { timeInbox } from './inbox.js'
import { timeLargeInputs } from './large-inputs.js'
import { timeLimits } from './limits.js'
import { timeMarkdown } from './markdown.js'
import { timeSessionList } from './session-list.js'
import { timeSessions } from './sessions.js'
import { timeSizes } from './sizes.js'
import { timeTerminals } from './terminals.js'
import { timeTimeline } from './timeline.js'
import { timeWaking } from './waking.js'

const PARTS = {
  sizes: timeSizes,
  floor: timeFloor,
  'concurrent-agents': timeConcurrentAgents,
  waking: timeWaking,
  limits: timeLimits,
  events: timeEvents,
  erasure: timeErasure,
  files: timeFiles,
  'large-inputs': timeLargeInputs,
  bridge: timeBridge,
  hook: timeHook,
  browser: timeBrowser,
  import: timeImport,
  markdown: timeMarkdown,
  sessions: timeSessions,
  'session-list': timeSessionList,
  terminals: timeTerminals,
  timeline: timeTimeline,
  changes: timeChanges,
  diffs: timeDiffs,
  devices: timeDevices,
  inbox: timeInbox,
  soak: runSoak,
  'agent-soak': runAgentSoak,
}

const [partName, size] = process.argv.slice(2)
if (partName && !PARTS[partName]) throw new Error(`Choose from: ${Object.keys(PARTS).join(', ')}`)
for (const name of partName ? [partName] : Object.keys(PARTS).filter((each) => !each.endsWith('soak'))) {
  console.log(`${name}: medians, in ms unless stated`)
  console.table(await PARTS[name](size && Number(size)))
}
