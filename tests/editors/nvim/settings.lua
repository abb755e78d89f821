local user = require('user')

user.go_to_conflict(arg[1])
local before = #vim.diagnostic.get(0)
vim.cmd.split('cudalint.toml')
vim.api.nvim_buf_set_lines(0, 0, -1, true, { 'ignore = ["bank-conflict"]' })
vim.cmd.wq()
user.wait_for_no_conflict()
user.report({ before = before, after = #vim.diagnostic.get(0) })
