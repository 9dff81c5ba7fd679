// The cause and fix of every error code, in Markdown. `npm run reference` renders docs/reference/errors.md from it.
export const ERROR_CATALOGUE = {
  agent_probe_failed: {
    cause: "`session.refreshAgent` could not read the models from the agent's program.",
    fix: 'Follow the message, which has the cause. A model can still be named without the list.',
  },
  ahead_of_database: {
    cause: 'Text appended to `CHAT.md` starts with a transcript entry that is not in the database, as after a restore.',
    fix: 'Send any part that you still need as a new message.',
  },
  already_attached: {
    cause: 'A conversation called `continue_task` with a token for the chat that it already has.',
    fix: 'Continue with `chat_read`. Paste the token into a different conversation.',
  },
  already_released: {
    cause: 'The queued message has already been released to the agent.',
    fix: 'Send a follow-up message instead of changing it.',
  },
  already_running: {
    cause: 'Another service holds the lock on this data directory, or the command needs the service to be stopped.',
    fix: 'Stop that service, or set `BACKCHANNEL_HOME` to another directory.',
  },
  app_outdated: {
    cause: 'The page is from another build than the one that the service serves. The action was not run.',
    fix: 'The app reloads itself. If the error stays, clear the cache of any proxy in between.',
  },
  approval_decided: {
    cause: 'The approval already has a different decision, note or answers, for example from another device.',
    fix: 'Send the agent a message, or press Stop, to change what it does.',
  },
  approval_expired: {
    cause: 'The chat was stopped or deleted, the agent withdrew the request or exited, or the service restarted.',
    fix: 'Ask the agent to try again, and decide its new request.',
  },
  attachment_in_use: {
    cause: 'The attachment is already part of a message.',
    fix: 'Upload the file again to attach it to another message.',
  },
  attachments_off: {
    cause: 'The message has files, but the `attachments` plugin is disabled.',
    fix: 'Send only the text, or enable the plugin.',
  },
  backup_failed: {
    cause: 'There is no database to back up, or the output directory is invalid or cannot be written.',
    fix: 'Check the data directory, and choose a writable output directory with enough space.',
  },
  browser_failed: {
    cause: '`playwright-core` is missing, Chromium could not be downloaded, or the companion exited at startup.',
    fix: 'Reinstall with optional dependencies, install Chromium or Chrome, or read the log that the message names.',
  },
  browser_missing: {
    cause: 'The browser companion is not installed, or its configured executable cannot be run.',
    fix: 'Run `backchannel browser install`, or correct `agentChat.automation.browser.executable`.',
  },
  budget_spent: {
    cause: 'The agent tried to resume a goal whose budget is exhausted.',
    fix: 'Only the owner can renew the budget. The agent should report this and call `turn_completed`.',
  },
  cancelled: {
    cause: 'A call to a bridged tool was cancelled while it ran, or Ctrl-C cancelled a waiting `stop` or `restart`.',
    fix: 'Check whether it took effect before you retry.',
  },
  chat_deleted: {
    cause: 'The import key belongs to a chat that the owner deleted.',
    fix: 'Set `restore` to import it again.',
  },
  chat_stopped: {
    cause: 'The request would clear a Stop that is newer than `expectedStopCount`.',
    fix: 'Reload the chat, and resend with its current `stopCount` if the request still applies.',
  },
  client_failed: {
    cause: "An agent's CLI failed while Backchannel was reading or changing its configuration.",
    fix: 'Run the command that the message names, fix its error, and retry.',
  },
  commit_failed: {
    cause: 'A Git hook rejected the commit, or Git could not make it.',
    fix: 'Fix what the output in the message reports, then commit again.',
  },
  config_not_writable: {
    cause: 'The config file or its directory is read-only, or the write failed.',
    fix: 'Make both writable, or edit the file where it is managed.',
  },
  database_damaged: {
    cause: 'SQLite found corruption in `backchannel.db`.',
    fix: 'Restore a backup or salvage the database: see [Operations](../operations.md).',
  },
  database_too_new: {
    cause: 'The database was migrated by a newer version of Backchannel.',
    fix: 'Update Backchannel, or restore a backup made by this version.',
  },
  deadline_exceeded: {
    cause: 'A tool call exceeded the time limit of its connection and was cancelled.',
    fix: 'Check whether it took effect before you retry. Run long operations in the background.',
  },
  detached_head: {
    cause: "The chat's checkout is on no branch.",
    fix: 'Check out a branch.',
  },
  dirty_base: {
    cause: 'The merge would overwrite uncommitted or ignored files in the checkout of the base branch.',
    fix: 'Commit, stash or move those files, then merge again.',
  },
  discard_refused: {
    cause: 'The file is a submodule, another file is in its way, or its earlier version was not stored.',
    fix: 'Follow the message, or restore the file with Git.',
  },
  empty_file: {
    cause: 'The uploaded file has no content.',
    fix: 'Upload a file that is not empty.',
  },
  empty_message: {
    cause: 'The message is empty or only whitespace.',
    fix: 'Add text.',
  },
  entry_too_large: {
    cause: 'A plugin posted a transcript entry whose `data` exceeds 64 KiB of JSON.',
    fix: 'Store the content in the plugin, and put only its id in `data`.',
  },
  file_not_allowed: {
    cause:
      'The agent gave a path that is outside its project or not a regular file, or requested a file that was attached for the owner only.',
    fix: 'Copy the file into the project or pass its content. For an owner-only file, ask the owner to send it.',
  },
  file_only: {
    cause:
      'The setting is marked `fileOnly` or involves a `${env:…}` or `${file:…}` reference, or the project is defined in the config file.',
    fix: 'Edit the config file.',
  },
  file_too_large: {
    cause: 'An attachment exceeds 128 MiB, or a saved page or viewed file exceeds the limit in the message.',
    fix: 'Compress or split the file.',
  },
  foreign_conversation: {
    cause: "The pairing reference was sent by a conversation other than the chat's own.",
    fix: "Repeat the call with the chat's `handle`, or pair with the correct address.",
  },
  git_failed: {
    cause: 'A Git command failed.',
    fix: "Follow Git's output in the message.",
  },
  git_unavailable: {
    cause: 'The service cannot start `git`.',
    fix: "Install Git 2.38 or later on the service's `PATH`.",
  },
  goal_completed: {
    cause: 'The agent tried to resume a completed goal.',
    fix: 'Call `goal_set` to start a new goal.',
  },
  goal_exists: {
    cause: 'An import has a goal, or a queued goal was steered, for a chat that has an unfinished one, which is kept.',
    fix: 'Clear the existing goal first if you want the other one.',
  },
  goal_not_active: {
    cause: 'The agent called `goal_finish` for a goal that is not active.',
    fix: 'Report with `chat_write` instead.',
  },
  goal_too_large: {
    cause: "The goal's objective, summary or reason exceeds 64 KiB.",
    fix: 'Shorten it.',
  },
  handed_off: {
    cause: 'The chat was handed off to another conversation, so this one is retired and its widget is read-only.',
    fix: 'End the turn. Continue in the new conversation or the owner app.',
  },
  has_own_chat: {
    cause: 'A conversation that already has a chat with the owner tried to take over another.',
    fix: 'Paste the handoff line into a new conversation.',
  },
  hold_managed: {
    cause: 'The hold belongs to a running plugin.',
    fix: "Lift it with that plugin's controls, such as the goal's.",
  },
  host_not_allowed: {
    cause: "The request's `Host` header is not an allowed host.",
    fix: 'Add the host to `allowedHosts`.',
  },
  id_reused: {
    cause: 'An idempotency id was reused with different input.',
    fix: 'Use a new id for each new request, and the same id only for a retry.',
  },
  import_incomplete: {
    cause: 'The import skipped some items, or a dry run would skip them.',
    fix: 'Fix the items in the report and run it again. Nothing is duplicated.',
  },
  import_stopped: {
    cause: 'An error interrupted the import.',
    fix: 'Fix that error and run it again to resume.',
  },
  internal: {
    cause: 'An unexpected exception in the service or a plugin.',
    fix: "Read the stack trace in the service's log, and report it to the plugin's author.",
  },
  invalid_address: {
    cause: 'The driver cannot parse the conversation address, needs one, or accepts none.',
    fix: 'Use the address format that the message gives: see [Waking](../waking.md).',
  },
  invalid_client_settings: {
    cause: "An agent's settings file cannot be parsed or has an unexpected structure.",
    fix: 'Fix the file that the message names, and retry.',
  },
  invalid_command: {
    cause: 'A slash command has invalid arguments or has attachments.',
    fix: 'Follow the usage in the message, and send files separately. Start with `//` to send a command as text.',
  },
  invalid_config: {
    cause: 'The config file is missing, malformed or fails validation, or a change would make it so.',
    fix: 'Correct the key that the message names, and run `backchannel config validate`.',
  },
  invalid_directory: {
    cause: "The project's path is not a directory on the computer that runs Backchannel.",
    fix: 'Give the absolute path of an existing directory.',
  },
  invalid_input: {
    cause: 'An argument is missing, unknown, of the wrong type or out of range.',
    fix: 'Correct the field that the message names: see [actions](actions.md) and [tools](tools.md).',
  },
  invalid_json: {
    cause: 'The request body is truncated or is not valid JSON.',
    fix: 'Send a complete JSON body.',
  },
  invalid_key: {
    cause: "The widget's key is not valid.",
    fix: 'Ask the agent to call `chat_open` again.',
  },
  invalid_pairing_code: {
    cause: 'The pairing code is mistyped, used or expired, its device was revoked, or the service has restarted.',
    fix: 'Create a new one with `backchannel device pair`, or in Settings → Devices.',
  },
  invalid_reference: {
    cause: 'The pairing reference is unknown, already used or replaced.',
    fix: 'End the turn. The owner can start pairing again.',
  },
  invalid_token: {
    cause: 'The continuation token is unknown, already used or replaced.',
    fix: 'Ask the owner for a new handoff line.',
  },
  invalid_token_file: {
    cause: '`owner-chat.json` or `agent.json` contains no usable token.',
    fix: 'Delete the file and restart. Clients then need the new token.',
  },
  json_too_deep: {
    cause: "The request's JSON is nested more than 64 levels deep.",
    fix: 'Flatten the input.',
  },
  merge_conflict: {
    cause: "The chat's branch conflicts with its base branch. Nothing was changed.",
    fix: 'Call `changes.requestResolution`, or merge the base branch in the worktree yourself.',
  },
  message_removed: {
    cause: 'The message has been removed from the queue.',
    fix: 'Reload the queue, and send a new message if you still need it.',
  },
  message_too_large: {
    cause: 'The message exceeds 1 MiB.',
    fix: 'Split it, or attach it as a file.',
  },
  name_taken: {
    cause: 'A project, plugin or directory with that name already exists.',
    fix: 'Choose another name.',
  },
  no_answer: {
    cause: 'The CLI sent a request, but received no response from the service.',
    fix: 'Run `backchannel status`, and check whether the request took effect before you retry.',
  },
  no_changes: {
    cause: 'There is nothing to commit, discard, merge or push.',
    fix: 'List the changes again.',
  },
  no_conversation: {
    cause: 'The tool call has neither a conversation id nor a `handle`, or the chat has no conversation to pair.',
    fix: 'Pass the `handle` from an earlier result, or call `chat_open` to get one. For a chat, bring an agent into it first.',
  },
  no_git_identity: {
    cause: 'Git has no name or email address for commits.',
    fix: 'Set `user.name` and `user.email` with `git config`.',
  },
  no_goal: {
    cause: 'The chat has no goal.',
    fix: 'Set a goal first.',
  },
  no_live_session: {
    cause: 'The action needs a chat whose agent runs as a live session.',
    fix: 'Start an agent for the chat, or use `pairing.update`.',
  },
  no_project: {
    cause: 'The bridged tool runs in a project, and the chat has none.',
    fix: 'Assign a project to the chat: see [Tools](../tools.md).',
  },
  no_remote: {
    cause: 'The repository has no remote, or several and no default.',
    fix: 'Add a remote named `origin`, or set `remote.pushDefault`.',
  },
  no_source: {
    cause: 'The import source is missing or is not a Codexify directory, or `--restore` names an unknown chat.',
    fix: 'Correct the path. Run the import without `--restore` to list the deleted chats.',
  },
  no_such_file: {
    cause:
      "The saved page given to a `browser` command, or the file requested from a chat's repository, does not exist.",
    fix: 'Correct the path.',
  },
  no_taker: {
    cause: 'The plugin that imports this kind of record is disabled.',
    fix: 'Enable the plugin and run the import again.',
  },
  no_urls: {
    cause: 'No notification URL is configured, and no device has push on.',
    fix: 'Turn on push in Settings, or add a URL to `agentChat.notifications.urls`.',
  },
  no_wake_error: {
    cause: 'The chat has no failed wake for the action to apply to.',
    fix: 'Reload `wake.status`; the failure may have been resolved.',
  },
  no_worktree: {
    cause: 'The action needs a chat with its own worktree.',
    fix: 'Commit in the shared checkout, or create a chat with `worktree`.',
  },
  not_a_repository: {
    cause: 'The chat has no project, or its directory is not tracked by a Git repository.',
    fix: 'Choose a project, or run `git init` in it.',
  },
  not_for_device: {
    cause: 'A paired device called `token.rotate`, whose result is the owner token.',
    fix: 'Run `backchannel token rotate` on the computer.',
  },
  not_for_widget: {
    cause: "The widget called an action that it is not allowed, or a client without a widget called the widget's tool.",
    fix: 'Use the owner app.',
  },
  not_found: {
    cause: "Nothing is served at this path on this port, or a plugin's UI module cannot be read.",
    fix: 'Check the path and the port: agents and the owner app use different ports. For a UI module, check its `file`.',
  },
  not_paired: {
    cause: 'The action needs a paired chat.',
    fix: 'Pair the chat first.',
  },
  not_running: {
    cause: 'No service is running on this data directory, or its owner app is disabled.',
    fix: 'Run `backchannel serve`, and check `BACKCHANNEL_HOME` and `agentChat.enabled`.',
  },
  nothing_to_restore: {
    cause: "The goal's latest change was not a Clear, so there is none to undo.",
    fix: 'Set the goal again. `goal.history` has its earlier revisions.',
  },
  open_in_terminal: {
    cause: "A terminal holds the chat's conversation, which can have only one writer.",
    fix: 'Continue in that terminal, or quit the agent there.',
  },
  operation_in_progress: {
    cause: 'A rebase, a merge or another Git command is unfinished.',
    fix: 'Finish or abort it, then retry.',
  },
  origin_not_allowed: {
    cause: "The request's `Origin` header is not an allowed origin.",
    fix: 'If it is your proxy, add its host to `allowedHosts`.',
  },
  owner_only: {
    cause:
      'A plugin or a widget tried to decide an approval, or a widget tried to change the options of a goal or to clear its check.',
    fix: 'Do it in the owner app, or call the owner API with the owner token.',
  },
  port_unavailable: {
    cause: 'The service cannot listen on a configured port.',
    fix: 'Stop the process that uses it, or change `port` or `agentChat.port`.',
  },
  problems_found: {
    cause: 'A check of `backchannel doctor` or `tunnel-client doctor` failed.',
    fix: 'Apply the fix that is printed for each failed check.',
  },
  push_failed: {
    cause: 'The remote or a hook rejected the push, or the remote could not be reached.',
    fix: "Follow Git's output in the message.",
  },
  question_closed: {
    cause: 'The question in `replyToSeq` was already answered or closed, so the answer was not sent.',
    fix: 'Reload the chat, and resend it as a normal message if it still applies.',
  },
  queue_full: {
    cause: "The chat's queue has 512 messages.",
    fix: 'Remove one, or send this one with mode `steer`.',
  },
  queue_too_large: {
    cause: 'The response of `queue.list` would exceed 8 MiB.',
    fix: 'List the queue with `chat.view`, and read each message with `queue.get`.',
  },
  reference_expired: {
    cause: 'The agent verified a pairing after its reference had expired.',
    fix: 'End the turn. The owner can start pairing again.',
  },
  report_too_large: {
    cause: 'The progress report exceeds 16 KiB.',
    fix: 'Shorten it.',
  },
  request_too_large: {
    cause: 'The request exceeds 8 MiB or 500,000 JSON values.',
    fix: 'Split the request, or upload the content as a file.',
  },
  result_too_large: {
    cause: "The call succeeded, but its result exceeds the connection's size limit.",
    fix: 'Request a smaller part. Do not repeat a call that has side effects.',
  },
  role_unavailable: {
    cause: 'The plugin that provides a required service is missing, disabled or failed.',
    fix: 'Run `backchannel plugin list` for the reason, then enable or fix that plugin.',
  },
  send_cancelled: {
    cause: 'A message with this `id` was cancelled before it arrived.',
    fix: 'To send it anyway, use a new `id`.',
  },
  server_failed: {
    cause: 'A bridged MCP server failed during the call.',
    fix: "Check whether the call took effect before you retry. Settings → Tools shows the server's error.",
  },
  server_unavailable: {
    cause: 'A bridged MCP server is not running, so the call was not made.',
    fix: "Retry once. Settings → Tools shows the server's error.",
  },
  service_manager_failed: {
    cause: '`systemctl` or `launchctl` returned an error.',
    fix: 'Fix the error that the message quotes, and run the command again.',
  },
  session_unavailable: {
    cause: "An agent's sessions could not be read, or the directory of a session no longer exists.",
    fix: 'Fix the cause that the message names, and try again.',
  },
  stale_revision: {
    cause: "The queued message, the goal or the chat's files changed after the caller read them.",
    fix: 'Read it again, and retry with the current revision.',
  },
  stopped: {
    cause: 'The agent tried to set or resume a goal after the owner pressed Stop.',
    fix: 'End the turn. Only the owner can lift a Stop.',
  },
  storage_unavailable: {
    cause:
      'The data directory cannot be read or written: the disk is full, permissions are wrong, or the database was moved.',
    fix: 'Free disk space, fix the permissions or move the file back, and retry.',
  },
  subscription_refused: {
    cause: '`events/subscribe` names a chat that was handed off, or whose subscription the owner ended.',
    fix: "Subscribe with a new line from Wake by events in the chat's menu.",
  },
  terminal_failed: {
    cause: 'The program that `backchannel resume` started failed.',
    fix: 'Read its output above the error. The chat has its conversation back.',
  },
  terminal_unavailable: {
    cause: 'The chat has no conversation that a terminal can open, or its directory or program is missing.',
    fix: 'Follow the message. A new chat has a conversation after its first message.',
  },
  timeout: {
    cause: 'A bridged tool reported neither a result nor progress within its timeout.',
    fix: "Check whether it took effect before you retry, or raise the server's timeout: see [Tools](../tools.md).",
  },
  too_many_attempts: {
    cause: 'More than five invalid pairing codes arrived within 30 seconds. The HTTP status is 429.',
    fix: 'Create a new code. A valid code is accepted at once.',
  },
  too_many_comments: {
    cause: 'The chat has 200 unsent comments.',
    fix: 'Send or delete some.',
  },
  tool_failed: {
    cause: 'A bridged tool returned an error.',
    fix: "Read the tool's output in the result.",
  },
  unauthorized: {
    cause: 'The bearer token is missing or wrong.',
    fix: 'Use the token in `owner-chat.json` (owner) or `agent.json` (agents) in the data directory.',
  },
  uncommitted_changes: {
    cause: 'The worktree has changes that a merge would leave out.',
    fix: 'Commit or discard them.',
  },
  undo_expired: {
    cause: 'The removed message was erased, which happens after five minutes or at a restart.',
    fix: 'Send it again.',
  },
  unknown_action: {
    cause: 'The action does not exist, or its plugin is disabled.',
    fix: 'Check the name in [actions](actions.md), and run `backchannel plugin list`.',
  },
  unknown_agent: {
    cause: 'No driver offers that agent, or the `pairing` plugin is disabled.',
    fix: 'Choose an agent that the message lists, or enable its plugin.',
  },
  unknown_approval: {
    cause: '`id` is not the id of an approval.',
    fix: 'Use an id from `approval.list`.',
  },
  unknown_attachment: {
    cause: 'The attachment is not in this chat, has expired, or was deleted from disk.',
    fix: 'Check the id with `chat_list_attachments`, or upload the file again.',
  },
  unknown_branch: {
    cause: "The worktree's base branch was deleted or renamed.",
    fix: 'Create it again, or merge with Git.',
  },
  unknown_chat: {
    cause: 'No chat has that id, or `--chat` does not identify exactly one chat.',
    fix: 'Use an id from `chat.list`. If there are no chats, connect an agent first.',
  },
  unknown_client: {
    cause: '`backchannel connect` does not support that client.',
    fix: 'Choose a client that the message lists, or configure `backchannel mcp` as a stdio server.',
  },
  unknown_comment: {
    cause: 'A comment has already been sent or deleted.',
    fix: 'List the comments again.',
  },
  unknown_device: {
    cause: 'No paired device has that id, or a name does not identify exactly one.',
    fix: 'Take the id from `backchannel device list`.',
  },
  unknown_handle: {
    cause: 'The `handle` is mistyped, or its chat was deleted.',
    fix: 'Pass the exact handle from an earlier result, or call `chat_open` without one.',
  },
  unknown_item: {
    cause: 'The timeline item was pruned, has become a transcript entry, or belongs to another chat.',
    fix: 'Use an id from `timeline.list`.',
  },
  unknown_entry_kind: {
    cause: 'A queued entry, such as a queued goal, belongs to a plugin that is not running.',
    fix: 'Enable that plugin, or remove the entry.',
  },
  unknown_message: {
    cause: 'The chat has no message with that `id` or `seq`.',
    fix: 'Reload the queue, or call `chat_read` without `seq`.',
  },
  unknown_plugin: {
    cause: '`config set` tried to disable a plugin that does not exist.',
    fix: 'Use a name from `backchannel plugin list`.',
  },
  unknown_project: {
    cause: 'No project has that name, or the `projects` plugin is disabled.',
    fix: 'Choose an existing project, add it in Settings, or omit the project.',
  },
  unknown_server: {
    cause: '`mcpServers` has no entry with that name.',
    fix: 'Use a name from the config file.',
  },
  unknown_session: {
    cause: 'The agent has no readable session with that `sessionId`.',
    fix: 'Choose one from `session.list`.',
  },
  unknown_setting: {
    cause: 'No loaded plugin declares that config key.',
    fix: 'Use a full key from [Config keys](config.md).',
  },
  unreadable_directory: {
    cause: 'The operating system refused to list the directory.',
    fix: "Give the service's user read permission, or choose another directory.",
  },
  unreadable_file: {
    cause:
      'A file given to `backchannel send` cannot be read, so nothing was sent; or `changes.getFile` was given a binary file.',
    fix: 'Check its path and permissions.',
  },
  unsupported_system: {
    cause: 'Autostart supports only systemd and launchd, and `restart` does not support Windows.',
    fix: "Run `backchannel serve` from your system's own service manager.",
  },
  wake_cancelled: {
    cause: 'A driver called `commit()` for a wake that is no longer needed.',
    fix: 'The driver must send nothing, and let the error propagate.',
  },
  workspace_not_moved: {
    cause: "A chat's workspace could not be moved out of the data directory.",
    fix: 'Fix the file system error that the message quotes, and retry the wake.',
  },
  worktree_missing: {
    cause: "The chat's worktree was removed, or could not be created.",
    fix: 'Call `worktree.restore`.',
  },
  worktree_unavailable: {
    cause: 'The project is not in Git, has no commits, is on no branch or is being rebased.',
    fix: 'Follow the message, or create the chat without `worktree`.',
  },
}
