local user = require('user')

local progress = {}
vim.api.nvim_create_autocmd('LspProgress', {
  callback = function(event)
    progress[event.data.params.value.kind] = true
  end,
})

user.go_to_conflict(arg[1])
user.will_choose({ 'ad the rows' })
vim.cmd.CudalintVerify()
user.wait_for('progress', function()
  return progress.begin
end)
vim.cmd.CudalintCancel()
user.wait_for('end of progress', function()
  return progress['end']
end)
-- A verdict would come straight after the end of the progress.
vim.wait(500)
user.report({ menus = #user.menus, modified = vim.bo.modified })
