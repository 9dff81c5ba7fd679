export type { AcpAgent, AcpToolCall, AcpToolCallDetails } from './acp-agents.ts'
export { ListedSession, adoptionActions } from './adoption-actions.ts'
export type { AgentEvent, SessionFailure } from './agent-events.ts'
export { AgentOffer } from './agent-offers.ts'
export type { DriverStatus } from './agent-offers.ts'
export { defineAgentPlugin } from './agent-plugins.ts'
export type { AgentPlugin, McpAddress, RemoteAgent } from './agent-plugins.ts'
export { AgentRoutes } from './agent-routes.ts'
export type { AgentRoute } from './agent-routes.ts'
export type { AgentSession, Prompt, SessionCapabilities, SessionError, SlashCommand } from './agent-session.ts'
export { AgentTools, BLOCKS, META, ToolExtensions, defineTool } from './agent-tools.ts'
export type { AgentTool, Progress, ToolCall, ToolCaller, ToolExtension, ToolResult } from './agent-tools.ts'
export { MAX_APPROVAL_TEXT_LENGTH, PendingApproval, approvalActions } from './approval-actions.ts'
export { AgentQuestion, ApprovalDecision, ApprovalRequest, Approvals } from './approvals.ts'
export type { ApprovalResponse } from './approvals.ts'
export { Attachments, attachmentActions } from './attachments.ts'
export { automationActions } from './automation-actions.ts'
export { Automation, WakeEnded } from './automation.ts'
export { Backfill, GetReservationName } from './backfill.ts'
export type { BackfillChat, BackfillContent, BackfillMessage } from './backfill.ts'
export { Bridge, BridgeInstance, BridgeStatus, BridgedServer, bridgeActions } from './bridge.ts'
export { Browser, BrowserStatus, PageReport, browserActions } from './browser.ts'
export type { BrowserModel } from './browser.ts'
export { ChangeList, ChangeScope, ListedFile, changeActions, repositoryPath } from './change-actions.ts'
export type { ChangeSummary } from './change-actions.ts'
export { ReviewComment, commentActions } from './change-comments.ts'
export { ChangedFile, Changes } from './changes.ts'
export type { BoundedDiff } from './changes.ts'
export { ChatSection, chatActions, chatId, expectedStopCount } from './chat-actions.ts'
export type { ChatChange, QueuePreview, QueuedMessage } from './chat-actions.ts'
export { AgentChoice, CanEndTurn, ConnectAgent } from './chat-agents.ts'
export { AgentFile, Attachment, AttachmentStores, MAX_ATTACHMENTS, TRASH_UNDO_MS } from './chat-attachments.ts'
export type { AttachmentStore } from './chat-attachments.ts'
export {
  ActivityChanged,
  ChatChanged,
  ChatDeleted,
  ChatPublished,
  ChatStopped,
  InterruptRequested,
  MessageAdded,
  OwnerSending,
  ProjectChanged,
  RequestCompleted,
  StopRequested,
  ToolCalled,
  TurnDenied,
} from './chat-hooks.ts'
export { MAX_ENTRY_DATA_BYTES, Message, Receipt, SendMode } from './chat-messages.ts'
export type { PostedEntry } from './chat-messages.ts'
export { ChatProjects, DirectoryRequested, PlanDirectory } from './chat-projects.ts'
export type { DirectoryPlan } from './chat-projects.ts'
export { ChatStatus, ChatSummary } from './chat-summary.ts'
export type { KnownSummaryFields } from './chat-summary.ts'
export { Chat, ChatDetails } from './chat.ts'
export type { KnownDetails, SendResult } from './chat.ts'
export { CHATGPT_ORIGIN, CONVERSATION_PATH } from './chatgpt-urls.ts'
export { defineCheck } from './checks.ts'
export type { Check, Finding } from './checks.ts'
export { Cli, StartupMessages, defineCommand } from './cli.ts'
export type { Command, CommandContext, OwnerConnection } from './cli.ts'
export type { ClientSetup, ClientSetupState } from './client-setup.ts'
export { Clock, ClockJumped, RETURN_MS } from './clock.ts'
export type { CompanionCalls, CompanionFrame, CompanionTask, ServiceFrame, WakeRequest } from './companion-messages.ts'
export { COMPANION_FILE, COMPANION_PROTOCOL } from './companion.ts'
export type { CompanionAddress, CompanionSettings, CompanionState, LaunchSettings } from './companion.ts'
export { Connection, Connections, SetupStep, connectionActions } from './connections.ts'
export { Conversations, IdentityResolvers } from './conversations.ts'
export type { IdentityResolver } from './conversations.ts'
export { Delivery, TakeAgentNotice, TurnCompleting } from './delivery.ts'
export type { AgentNotice, Backlog, PromptMessages } from './delivery.ts'
export { Devices, deviceActions } from './device-actions.ts'
export type { Device, RemoteAccess } from './device-actions.ts'
export { draftActions } from './drafts.ts'
export { DriverRegistry, driverRegistryActions } from './driver-registry.ts'
export type { RegisteredAgent } from './driver-registry.ts'
export type { TurnInput, UnsentReason, Wake, WakeOutcome } from './driver-wakes.ts'
export { AgentEnded, AgentReady, AgentReadyInTransaction, DriverChanged, Drivers } from './drivers.ts'
export type { Driver, ExitReason } from './drivers.ts'
export { EventSubscriptions, subscriptionActions } from './event-subscriptions.ts'
export type { EventSubscription } from './event-subscriptions.ts'
export { FileMirrors } from './file-mirrors.ts'
export type { FileMirror, FileMirrorEntry, FileMirrorHandle } from './file-mirrors.ts'
export { gitActions, worktreeActions } from './git-actions.ts'
export { actionWithGoalOptions, goalActions } from './goal-actions.ts'
export { CheckResult, GoalChecks, goalCheckActions } from './goal-checks.ts'
export { GoalCostBudget } from './goal-cost-budget.ts'
export { GoalFields, GoalOptions } from './goal-extensions.ts'
export type { GateResult, GoalClaim, GoalField, GoalOption } from './goal-extensions.ts'
export { GoalFallback } from './goal-fallback.ts'
export { GoalOptionsChanged, GoalWaiting } from './goal-hooks.ts'
export { GoalQueue, QUEUED_GOAL_KIND, goalQueueActions } from './goal-queue.ts'
export { GoalChanges, GoalReport, GoalReports, goalReportActions } from './goal-reports.ts'
export { GoalReviews, MAX_REVIEW_ROUNDS, ReviewResult, goalReviewActions } from './goal-reviews.ts'
export { GoalSleep } from './goal-sleep.ts'
export type { Sleep } from './goal-sleep.ts'
export { Goal, GoalAuthor, GoalRevision, GoalStatus, TimeBudget, TurnBudget } from './goal-state.ts'
export type { KnownGoalFields, KnownGoalOptions } from './goal-state.ts'
export { GoalChanged, Goals } from './goals.ts'
export type { GoalDefinition } from './goals.ts'
export { HandoffContextProviders } from './handoff-context.ts'
export type { HandoffContextProvider } from './handoff-context.ts'
export { CALLER_HEADER, HTTP_STATUSES, Http } from './http.ts'
export type { Endpoint, HttpContext, Listener, ListenerOptions } from './http.ts'
export {
  ChatImported,
  ImportHandlers,
  Importer,
  MAX_IMPORT_BATCH,
  MessageImported,
  UploadHandlers,
  defineImportHandler,
  importRecords,
  importingActions,
} from './importing.ts'
export type { ImportHandler, ImportKind, ImportRecord, Upload } from './importing.ts'
export { CompletionDetails, InboxContributors, InboxItem, InboxState } from './inbox-items.ts'
export type { InboxContributor } from './inbox-items.ts'
export { Inbox, InboxCompletion, ListedInboxItem, inboxActions } from './inbox.ts'
export type { InboxCounts } from './inbox.ts'
export { Lifecycle, ShutdownRequested, lifecycleActions } from './lifecycle.ts'
export { MCP_SERVER_NAME, MCP_TOKEN_VARIABLE, MCP_URL_VARIABLE } from './local-agents.ts'
export type { LocalAgent } from './local-agents.ts'
export { McpExtensions } from './mcp-extensions.ts'
export type { McpExtension } from './mcp-extensions.ts'
export {
  AgentInstructions,
  AgentResources,
  AgentTokenRotated,
  BoundTokenUsed,
  IsBoundToken,
  IsLiveSession,
  Mcp,
  mcpActions,
} from './mcp.ts'
export type { AgentResource } from './mcp.ts'
export { NotificationChannels } from './notification-channels.ts'
export type {
  DetailedAlert,
  NotificationChannel,
  NotificationMessage,
  NotificationTarget,
} from './notification-channels.ts'
export { Notifications, RetryPending, notificationActions } from './notifications.ts'
export type { Alert, AlertEvent, TargetStatus } from './notifications.ts'
export { OwnerActions, action, allowWidget, implement } from './owner-actions.ts'
export type { ActionCaller, ActionContext, ActionSpec, OwnerAction } from './owner-actions.ts'
export { OwnerApi, OwnerRoutes } from './owner-api.ts'
export type { ActionInput, ActionOutput, KnownActions, KnownEvents, OwnerClient, OwnerRoute } from './owner-api.ts'
export { CredentialProviders, DeviceRevoked, OwnerTokenRotated } from './owner-credentials.ts'
export type { CredentialProvider } from './owner-credentials.ts'
export { EventTopics } from './owner-events.ts'
export type { EventBatch, OwnerEvent, PublishOptions } from './owner-events.ts'
export { pairingActions } from './pairing-actions.ts'
export { Invitation, PairingLink } from './pairing-links.ts'
export { Pairing, PairingChanged } from './pairing.ts'
export { Presence } from './presence.ts'
export type { LastCall } from './presence.ts'
export { Programs } from './programs.ts'
export type { ProgramExit, RunningProgram, SpawnOptions, SpawnProgram } from './programs.ts'
export { Project, Projects, projectActions } from './projects.ts'
export type { ProjectFilter } from './projects.ts'
export { Push, pushActions } from './push.ts'
export type { PushPayload } from './push.ts'
export { Hold, ManagedHolds, Queue, QueueEntryKinds } from './queue.ts'
export type { QueueEntry, QueueEntryKind } from './queue.ts'
export { ReadOnlySessions } from './read-only-sessions.ts'
export type { ReadOnlyPrompt } from './read-only-sessions.ts'
export { Retries } from './retries.ts'
export type { FailureReason } from './retries.ts'
export { Report, Rollout, rolloutActions } from './rollout.ts'
export { Search, SearchHit, searchActions } from './search.ts'
export { serviceActions } from './service-actions.ts'
export type { ServiceStatus } from './service-actions.ts'
export { sessionActions } from './session-actions.ts'
export type { SessionDetails } from './session-actions.ts'
export { SessionAdapters } from './session-adapters.ts'
export type { SessionAdapter, SessionOptions } from './session-adapters.ts'
export type {
  AgentEnvironment,
  HistoryContext,
  SessionHistory,
  StoredMessage,
  StoredSession,
  TerminalSupport,
} from './session-history.ts'
export type { JsonProcess, ProcessOptions } from './session-processes.ts'
export { Setting, SettingItem, Settings, settingsActions } from './settings.ts'
export { Figures, Statistics, statisticsActions } from './statistics.ts'
export type { WakeCount } from './statistics.ts'
export { RELAY_START_ROUTE, StdioMeta, buildDirectoryGrantSubject } from './stdio-relay.ts'
export { ALREADY_RUNNING_MESSAGE, Db } from './storage.ts'
export type { IdempotencyKey, ScopeCleanup, Statement } from './storage.ts'
export { SummaryContributors } from './summary-contributors.ts'
export type { SummaryContribution, SummaryContributor } from './summary-contributors.ts'
export { terminalActions } from './terminal-actions.ts'
export type {
  PromptFile,
  TerminalAdapter,
  TerminalConnection,
  TerminalEvent,
  TerminalState,
} from './terminal-adapters.ts'
export { TerminalDrivers, Terminals } from './terminals.ts'
export type { TerminalDriver, TerminalSession } from './terminals.ts'
export { TimelineGroup, TimelineHeader, TimelineRecord, timelineActions } from './timeline-actions.ts'
export type { TimelineChange, TimelineContentChange } from './timeline-events.ts'
export { Timeline, TimelineItem, TimelineStatus } from './timeline.ts'
export type { TimelineUpdate } from './timeline.ts'
export { Tunnel, TunnelStatus, tunnelActions } from './tunnel.ts'
export { UiModuleServer, UiModules, uiModuleActions } from './ui-modules.ts'
export type { ListedModule, UiModule } from './ui-modules.ts'
export { UiSlot } from './ui-slots.ts'
export type { ChatForm, DeleteForm, GoalForm, UiHost } from './ui-slots.ts'
export { AgentLimit, ChatUsage, UsageTotals, usageActions } from './usage-actions.ts'
export { UsageLimitCleared, UsageLimitReached, UsageLimits, usageLimitActions } from './usage-limits.ts'
export type { ActiveLimit } from './usage-limits.ts'
export { CostReported, PlanLimit, PlanLimitsReported, Usage } from './usage.ts'
export type { UsageIncrement } from './usage.ts'
export { DeferralsChanged, WakeDeferred, WakeDeferrers } from './wake-deferrals.ts'
export type { PendingWake, WakeDeferral, WakeDeferrer } from './wake-deferrals.ts'
export { WakePurpose, WakeRecord, WakeState } from './wake-records.ts'
export { WakePhase, WakeStatus } from './wake-status.ts'
export type { WakeIndicator } from './wake-status.ts'
export { WidgetHosts } from './widget-hosts.ts'
export type { WidgetHost } from './widget-hosts.ts'
export { Workspaces, workspaceActions } from './workspaces.ts'
