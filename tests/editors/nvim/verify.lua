local user = require('user')

vim.cmd.CudalintVerify()
user.go_to_conflict(arg[1])
local at_conflict = vim.api.nvim_win_get_cursor(0)

vim.cmd.normal('gg')
vim.cmd.CudalintVerify()
user.wait_for_message('no rewrite')

vim.api.nvim_win_set_cursor(0, at_conflict)
user.will_choose({ 'ad the rows', 'Apply' })
vim.cmd.CudalintVerify()
user.wait_for_no_conflict()
vim.cmd.write()
user.report({ messages = user.messages, menus = user.menus })
