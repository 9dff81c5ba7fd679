import type { Plugin } from '../kernel/index.ts'
import acp from './agents/acp/index.ts'
import approvals from './features/approvals/index.ts'
import attachments from './core/attachments/index.ts'
import automation from './core/automation/index.ts'
import autostart from './platform/autostart/index.ts'
import backup from './platform/backup/index.ts'
import bridge from './features/bridge/index.ts'
import changes from './features/changes/index.ts'
import chat from './core/chat/index.ts'
import chatgpt from './agents/chatgpt/index.ts'
import chatgptIdentity from './agents/chatgpt/identity.ts'
import claudeCode from './agents/claude-code/index.ts'
import claudeCodeIdentity from './agents/claude-code/identity.ts'
import cli from './platform/cli/index.ts'
import clock from './platform/clock/index.ts'
import codex from './agents/codex/index.ts'
import codexIdentity from './agents/codex/identity.ts'
import codexifyImport from './features/codexify-import/index.ts'
import connect from './agents/connect/index.ts'
import copilot from './agents/copilot/index.ts'
import cursor from './agents/cursor/index.ts'
import devices from './platform/devices/index.ts'
import doctor from './platform/doctor/index.ts'
import drafts from './platform/drafts/index.ts'
import driverBrowser from './agents/chatgpt/driver-browser/index.ts'
import driverCommand from './agents/driver-command/index.ts'
import driverEvents from './agents/chatgpt/driver-events/index.ts'
import driverRegistry from './platform/driver-registry/index.ts'
import gemini from './agents/gemini/index.ts'
import goalCheck from './features/goal-check/index.ts'
import goalCostBudget from './features/goal-cost-budget/index.ts'
import goalFallback from './features/goal-fallback/index.ts'
import goalQueue from './features/goal-queue/index.ts'
import goalReport from './features/goal-report/index.ts'
import goalReview from './features/goal-review/index.ts'
import goalSleep from './features/goal-sleep/index.ts'
import goals from './core/goals/index.ts'
import hooks from './agents/hooks/index.ts'
import http from './platform/http/index.ts'
import importer from './features/importer/index.ts'
import inbox from './features/inbox/index.ts'
import journals from './platform/journals/index.ts'
import lifecycle from './platform/lifecycle/index.ts'
import mcp from './platform/mcp/index.ts'
import notifications from './core/notifications/index.ts'
import opencode from './agents/opencode/index.ts'
import ownerApi from './platform/owner-api/index.ts'
import pairing from './core/pairing/index.ts'
import pluginKit from './platform/plugin-kit/index.ts'
import programs from './platform/programs/index.ts'
import projects from './features/projects/index.ts'
import push from './features/push/index.ts'
import retries from './core/retries/index.ts'
import rollout from './core/rollout/index.ts'
import search from './features/search/index.ts'
import settings from './platform/settings/index.ts'
import statistics from './features/statistics/index.ts'
import storage from './platform/storage/index.ts'
import timeline from './features/timeline/index.ts'
import transcript from './features/transcript/index.ts'
import tunnel from './agents/chatgpt/tunnel/index.ts'
import uiModules from './platform/ui-modules/index.ts'
import usage from './features/usage/index.ts'
import usageLimits from './features/usage-limits/index.ts'
import usageReserve from './features/usage-reserve/index.ts'
import widget from './features/widget/index.ts'

/** `storage` precedes the listeners, so that a second service on one data directory fails before it opens a port. */
export const defaultPlugins: readonly Plugin[] = [
  cli,
  clock,
  storage,
  http,
  ownerApi,
  devices,
  mcp,
  settings,
  uiModules,
  drafts,
  pluginKit,
  projects,
  chatgptIdentity,
  codexIdentity,
  claudeCodeIdentity,
  chat,
  journals,
  goals,
  rollout,
  driverRegistry,
  pairing,
  transcript,
  notifications,
  push,
  search,
  statistics,
  timeline,
  approvals,
  usage,
  usageLimits,
  usageReserve,
  attachments,
  widget,
  retries,
  automation,
  goalSleep,
  goalCostBudget,
  goalFallback,
  codex,
  claudeCode,
  opencode,
  gemini,
  cursor,
  copilot,
  acp,
  chatgpt,
  driverCommand,
  driverBrowser,
  driverEvents,
  programs,
  changes,
  goalQueue,
  goalReport,
  goalCheck,
  goalReview,
  inbox,
  bridge,
  tunnel,
  connect,
  hooks,
  doctor,
  autostart,
  lifecycle,
  backup,
  importer,
  codexifyImport,
]
