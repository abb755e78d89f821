local M = {}

local VERIFY_KIND = 'source.verify.cudalint'

local function say(level, message)
  vim.notify('cudalint: ' .. message, vim.log.levels[level])
end

---@param client vim.lsp.Client
---@param actions lsp.CodeAction[]
local function offer(client, buffer, actions)
  vim.ui.select(actions, {
    prompt = 'Run the kernel before and after which rewrite?',
    kind = 'cudalint.verify',
    format_item = function(action)
      return action.title
    end,
  }, function(action)
    if action then
      say('INFO', 'verifying; :CudalintCancel stops it')
      client:exec_cmd(action.command, { bufnr = buffer })
    end
  end)
end

--- Offers the rewrites at the cursor. The server does the rest: progress, verdict and edit.
function M.verify()
  local buffer = vim.api.nvim_get_current_buf()
  local client = vim.lsp.get_clients({ name = 'cudalint', bufnr = buffer })[1]
  if not client then
    return say('WARN', 'the server is not attached to this buffer; see :checkhealth cudalint')
  end
  local params = vim.lsp.util.make_range_params(0, client.offset_encoding)
  params.context = { diagnostics = {}, only = { VERIFY_KIND } }
  client:request('textDocument/codeAction', params, function(failure, actions)
    if failure then
      say('ERROR', failure.message)
    elseif vim.tbl_isempty(actions or {}) then
      say('INFO', "no rewrite applies here; put the cursor on a finding, a loop or a kernel's name")
    else
      offer(client, buffer, actions)
    end
  end, buffer)
end

--- Stops every verification, whether :CudalintVerify or a code action began it.
function M.cancel()
  for _, client in ipairs(vim.lsp.get_clients({ name = 'cudalint' })) do
    for token in pairs(client.progress.pending) do
      client:notify('window/workDoneProgress/cancel', { token = token })
    end
  end
end

---@param path string
function M.file_changed(path)
  local change = { uri = vim.uri_from_fname(path), type = vim.lsp.protocol.FileChangeType.Changed }
  for _, client in ipairs(vim.lsp.get_clients({ name = 'cudalint' })) do
    client:notify('workspace/didChangeWatchedFiles', { changes = { change } })
  end
end

return M
