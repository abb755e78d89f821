local user = require('user')

local found = user.go_to_conflict(arg[1])
local text = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})
user.will_choose({ 'Pad the rows' })
vim.lsp.buf.code_action()
user.wait_for_no_conflict()
vim.cmd.write()
user.report({ source = found.source, line = found.lnum + 1, byte = found.col, underlined = text })
