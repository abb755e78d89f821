local M = {}

local TIMEOUT_MS = 30000
local HOW_TO_INSTALL = {
  'It is not on PyPI: with Python 3.11 or newer, run `pip install path/to/clone` or '
    .. '`pip install git+URL` on its repository.',
  "Or name it: vim.lsp.config('cudalint', { cmd = { '/path/to/cudalint', 'server' } })",
}

--- Runs the server's command with `argument` in place of `server` and all that follows it.
---@param cmd string[]
---@return boolean succeeded
---@return string output
local function run_instead(cmd, argument)
  local words = {}
  for _, word in ipairs(cmd) do
    if word == 'server' then
      break
    end
    table.insert(words, word)
  end
  table.insert(words, argument)
  local started, process = pcall(vim.system, words, { text = true })
  if not started then
    return false, tostring(process)
  end
  local result = process:wait(TIMEOUT_MS)
  return result.code == 0, vim.trim(result.stdout .. result.stderr)
end

local function check_program(cmd)
  if type(cmd) ~= 'table' then
    return vim.health.info('`cmd` is a function, so the program was not checked')
  end
  if vim.fn.executable(cmd[1]) == 0 then
    return vim.health.error(('`%s` was not found'):format(cmd[1]), HOW_TO_INSTALL)
  end
  local runs, version = run_instead(cmd, '--version')
  if not runs then
    return vim.health.error(('`%s` fails: %s'):format(cmd[1], version), HOW_TO_INSTALL)
  end
  vim.health.ok(('%s, at %s'):format(version, vim.fn.exepath(cmd[1])))
  local _, tools = run_instead(cmd, 'doctor')
  vim.health.info(tools)
end

local function check_clients()
  -- vim.lsp.is_enabled came after 0.11.0.
  if vim.lsp.is_enabled and not vim.lsp.is_enabled('cudalint') then
    vim.health.warn('not enabled', "Add vim.lsp.enable('cudalint') to init.lua.")
  end
  for _, client in ipairs(vim.lsp.get_clients({ name = 'cudalint' })) do
    vim.health.ok('running in ' .. (client.root_dir or 'no project'))
  end
end

function M.check()
  vim.health.start('cudalint')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('Neovim 0.11 or newer is needed')
  end
  check_program(vim.lsp.config.cudalint.cmd)
  check_clients()
end

return M
