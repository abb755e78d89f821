vim.api.nvim_create_user_command('CudalintVerify', function()
  require('cudalint').verify()
end, { desc = 'Run the kernel at the cursor before and after a rewrite' })

vim.api.nvim_create_user_command('CudalintCancel', function()
  require('cudalint').cancel()
end, { desc = 'Stop verifying' })

-- Neovim watches no files for a server on Linux.
vim.api.nvim_create_autocmd('BufWritePost', {
  group = vim.api.nvim_create_augroup('cudalint', {}),
  pattern = { 'cudalint.toml', 'pyproject.toml' },
  desc = 'Tell cudalint that its settings have changed',
  callback = function(event)
    require('cudalint').file_changed(event.match)
  end,
})
