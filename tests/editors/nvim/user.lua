-- What a user does in Neovim. Each script prints what it saw, for pytest to judge.
local M = { messages = {}, menus = {} }

local TIMEOUT_MS = 60000

function M.wait_for(what, condition)
  if not vim.wait(TIMEOUT_MS, condition, 20) then
    error(('no %s; messages: %s'):format(what, vim.inspect(M.messages)))
  end
end

--- Answers each menu in turn with its first item that contains the next of `answers`.
function M.will_choose(answers)
  vim.ui.select = function(items, options, choose)
    local labels = vim.tbl_map(options.format_item or tostring, items)
    local wanted = table.remove(answers, 1)
    table.insert(M.menus, { prompt = options.prompt, labels = labels })
    for index, label in ipairs(labels) do
      if wanted and label:find(wanted, 1, true) then
        return choose(items[index], index)
      end
    end
    io.stderr:write(('no %s among %s'):format(wanted, vim.inspect(labels)))
    os.exit(1)
  end
end

function M.conflict()
  return vim.iter(vim.diagnostic.get(0)):find(function(each)
    return each.code == 'bank-conflict'
  end)
end

function M.go_to_conflict(file)
  vim.cmd.edit(vim.fn.fnameescape(file))
  M.wait_for('bank conflict', M.conflict)
  local found = M.conflict()
  vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
  return found
end

function M.wait_for_no_conflict()
  M.wait_for('end to the conflict', function()
    return not M.conflict()
  end)
end

function M.wait_for_message(part)
  M.wait_for(part, function()
    return table.concat(M.messages):find(part, 1, true) ~= nil
  end)
end

function M.report(seen)
  io.stdout:write(vim.json.encode(seen))
end

vim.notify = function(message)
  table.insert(M.messages, message)
end

return M
