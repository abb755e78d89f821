local user = require('user')

if arg[1] then
  vim.lsp.config('cudalint', { cmd = { unpack(arg) } })
end
vim.cmd.checkhealth('cudalint')
user.wait_for('report', function()
  return vim.bo.filetype == 'checkhealth'
end)
user.report(table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\n'))
